//! `install_to` with nothing to do, as on every start of a tool, beside reading its files once.

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use crate::Result;
use crate::measure::{Cost, medians, settle};
use crate::report::Table;

const FILES: usize = 1000;

pub fn nothing_to_do(work: &Path, runs: usize) -> Result {
    let mut table = Table::new(["install_to", "fs::read"]);
    for size in [100, 1000, 4000] {
        let (source, folder) = (work.join("defaults"), work.join(format!("installed-{size}")));
        let names: Vec<_> = (0..FILES).map(|n| format!("group{}/file{n}.toml", n % 20)).collect();
        let mut rng = fastrand::Rng::with_seed(1);
        for path in names.iter().map(|name| source.join(name)) {
            fs::create_dir_all(path.parent().unwrap())?;
            fs::write(path, Vec::from_iter((0..size).map(|_| rng.u8(..))))?;
        }
        // Unlike an embedded archive, this one has its CRCs checked, so it is the slower of the two.
        let archive = bstpak::Packer::new(&source).into_vec()?;
        let pak = bstpak::Pak::from_bytes(&archive)?;
        assert_eq!(pak.extractor().install_to(&folder)?.written().len(), FILES);
        settle();

        let costs = medians::<2>(50 * runs, |contestant| {
            let start = Instant::now();
            if contestant == 0 {
                assert!(pak.extractor().install_to(&folder)?.written().is_empty());
            } else {
                for name in &names {
                    black_box(fs::read(folder.join(name))?);
                }
            }
            Ok(Cost { seconds: start.elapsed().as_secs_f64(), peak_mib: 0.0 })
        })?;
        table.push(
            "ms",
            &format!("{FILES} files of {size} bytes"),
            costs.map(|it| it.seconds * 1e3),
        );
    }
    table.print("Installing with nothing to do", "fs::read ÷ install_to");
    Ok(())
}
