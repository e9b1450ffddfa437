//! A zip file, read through `Mount::path`, so that what is shown is what a game would see.

use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use pak_core::{Metadata, Mount, Resolver};

use crate::failure::{Failure, Result};
use crate::leaf::Leaf;
use crate::{output, progress};

pub struct Zip {
    pub path: PathBuf,
    pub resolver: Resolver,
    /// The files and empty folders, in bytewise order.
    rows: Vec<(String, Metadata)>,
}

impl Zip {
    /// Warns of each entry that a mount leaves out.
    pub fn open(path: &Path) -> Result<Self> {
        let resolver = Resolver::builder().mount(Mount::path(path)).build()?;
        resolver.problems().iter().for_each(output::warn);
        let (mut rows, mut unvisited) = (Vec::new(), resolver.read_dir("")?);
        while let Some(entry) = unvisited.pop() {
            let name = entry.name();
            let inside = if entry.is_dir() { resolver.read_dir(name)? } else { Vec::new() };
            if inside.is_empty() {
                rows.push((name.to_owned(), resolver.metadata(name)?));
            }
            unvisited.extend(inside);
        }
        rows.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        Ok(Self { path: path.to_owned(), resolver, rows })
    }

    pub fn leaves(&self) -> impl Iterator<Item = (&str, Leaf<'_>)> {
        self.rows.iter().map(|(name, metadata)| match metadata.is_dir() {
            true => (&**name, Leaf::EmptyFolder),
            false => (&**name, Leaf::Zipped { zip: self, name, metadata }),
        })
    }

    /// Reads every file to its end, which checks its CRC, and returns what went wrong.
    pub fn find_damage(&self) -> Result<Vec<Failure>> {
        let total = self.leaves().map(|(_, leaf)| leaf.size()).fold(0, u64::saturating_add);
        let (mut tick, mut done) = (progress::reporter("Verifying"), 0);
        let (mut damage, mut buffer) = (Vec::new(), vec![0; 256 << 10]);
        for (name, _) in self.leaves().filter(|(_, leaf)| !leaf.is_folder()) {
            let mut file = self.resolver.open(name)?;
            loop {
                match file.read(&mut buffer) {
                    Ok(0) => break,
                    Ok(count) => done += count as u64,
                    Err(cause) => {
                        damage.push(Failure::unreadable(&self.path, cause));
                        break;
                    }
                }
                if tick(name, done, total) == ControlFlow::Break(()) {
                    return Err(Failure::Error(format!("cancelled at {}", output::quoted(name))));
                }
            }
        }
        Ok(damage)
    }
}
