//! What each case's test is called.

use std::collections::HashMap;

use unicode_ident::{is_xid_continue, is_xid_start};

/// A different identifier for each case. Where several cases would get the same identifier, the
/// later ones get `_2`, `_3` and so on.
pub(super) fn for_cases(cases: &[&str]) -> Vec<String> {
    let mut names: Vec<_> = cases.iter().map(|case| to_identifier(case)).collect();
    // Every name is reserved first, so that a numbered name never takes another case's own name.
    let mut uses: HashMap<_, _> = names.iter().map(|name| (name.clone(), 0)).collect();
    for name in &mut names {
        let mut number = uses[name] + 1;
        if number == 1 {
            uses.insert(name.clone(), 1);
            continue;
        }
        while uses.contains_key(&format!("{name}_{number}")) {
            number += 1;
        }
        uses.insert(name.clone(), number);
        *name = format!("{name}_{number}");
    }
    names
}

fn to_identifier(case: &str) -> String {
    let mut name = String::new();
    for c in case.chars() {
        let c = if is_xid_continue(c) { c.to_ascii_lowercase() } else { '_' };
        if name.is_empty() && c != '_' && !is_xid_start(c) {
            name.push('_');
        }
        name.push(c);
    }
    // syn rejects every keyword except `gen` and `try`, which only some editions reserve.
    if name == "gen" || name == "try" || syn::parse_str::<syn::Ident>(&name).is_err() {
        name.push('_');
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_file_name_becomes_an_identifier() {
        let files = ["nested/A b.in", "01.txt", ".hidden", "fn", "self", "gen", "-", "壁é🦀.txt"];
        let names =
            ["nested_a_b_in", "_01_txt", "_hidden", "fn_", "self_", "gen_", "__", "壁é__txt"];
        assert_eq!(for_cases(&files), names);
    }

    #[test]
    fn equal_names_are_numbered_around_those_in_use() {
        let files = ["A.b", "a-b", "a.b", "a.b.2", "a_b_2"];
        assert_eq!(for_cases(&files), ["a_b", "a_b_3", "a_b_4", "a_b_2", "a_b_2_2"]);
    }
}
