//! How the time to compile `test_each!` grows with the number of cases.

use std::path::Path;

use crate::Result;
use crate::embedder::{BSTPAK, Embedder, Program, TEST};
use crate::measure::medians;
use crate::report::Table;
use crate::trees::{Shape, Tree};

const SIZES: [(&str, usize); 3] = [("2,500", 2_500), ("5,000", 5_000), ("10,000", 10_000)];

const SUITE: Embedder = Embedder {
    source: "bstpak::test_each!(has_a_name, FOLDER);
             #[cfg(test)]
             fn has_a_name(case: bstpak::Entry<'static>, _: bstpak::Pak<'static>) {
                 assert!(!case.name().is_empty());
             }
             fn main() {}",
    ..BSTPAK
};

pub fn scale(work: &Path, runs: usize) -> Result {
    let mut table = Table::new(SIZES.map(|(name, _)| name));
    let mut seconds = Vec::new();
    for (name, files) in SIZES {
        let tree = Tree::generate(&Shape { name, files, mean_size: 100 }, work)?;
        let program = Program::new(&SUITE, &tree.root, work)?;
        program.build(TEST)?;
        let [cost] = medians(runs, |_| program.clean_own(TEST).and_then(|()| program.build(TEST)))?;
        seconds.push(cost.seconds);
    }
    table.push("compiling the tests, s", "", seconds);
    table.print("Cases of `test_each!`", "growth for twice the cases");
    Ok(())
}
