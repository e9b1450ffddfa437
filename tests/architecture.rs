//! Holds the code to the table in `docs/architecture.md`: each row uses only those above it.

use std::fs;
use std::path::{Path, PathBuf};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// The modules of each row for `crate_name`, from the top down.
fn rows(crate_name: &str) -> Vec<Vec<String>> {
    let page = fs::read_to_string(Path::new(CHECKOUT).join("docs/architecture.md")).unwrap();
    let start = format!("| {crate_name} | ");
    let cells = page.lines().filter_map(|line| line.strip_prefix(&start)?.split('|').next());
    cells.map(|cell| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect()).collect()
}

/// The source at `path`, a file or a folder, without its comments and tests.
fn code_in(path: PathBuf) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code_in(entry.unwrap().path())).collect();
    }
    let text =
        if path.ends_with("tests.rs") { String::new() } else { fs::read_to_string(path).unwrap() };
    let lines = text.lines().take_while(|line| !line.starts_with("mod tests {"));
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join(" ")
}

/// The first segment of each path that starts with `crate::`, also within braces.
fn modules_used(code: &str) -> Vec<&str> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split_once("};").unwrap().0.split(',').collect(),
        None => vec![rest],
    });
    let firsts = paths
        .map(|path| path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next());
    firsts.flatten().filter(|name| !name.is_empty()).collect()
}

#[test]
fn each_module_is_in_the_table_and_uses_only_the_rows_above() {
    for crate_name in ["pak-base", "pak-core"] {
        let rows = rows(crate_name);
        let row_of = |module: &str| {
            let row = rows.iter().position(|row| row.iter().any(|listed| listed == module));
            row.unwrap_or_else(|| panic!("`{module}` of {crate_name} is not in the table"))
        };
        let mut count = 0;
        for entry in fs::read_dir(Path::new(CHECKOUT).join(crate_name).join("src")).unwrap() {
            let path = entry.unwrap().path();
            let module = path.file_stem().unwrap().to_str().unwrap().to_owned();
            if module == "lib" {
                continue;
            }
            let own = row_of(&module);
            for used in modules_used(&code_in(path)) {
                assert!(used == module || row_of(used) < own, "`{module}` uses `{used}`");
            }
            count += 1;
        }
        assert_eq!(count, rows.concat().len(), "the table has a module that {crate_name} lacks");
    }
}
