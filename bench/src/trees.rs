//! The asset trees, as scratch copies that can be edited.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::Result;

pub struct Shape {
    pub name: &'static str,
    pub files: usize,
    pub mean_size: usize,
}

pub const SHAPES: [Shape; 3] = [
    Shape { name: "large", files: 2_000, mean_size: 60_000 },
    Shape { name: "medium", files: 2_000, mean_size: 15_000 },
    Shape { name: "tiny", files: 20_000, mean_size: 1_000 },
];

pub struct Tree {
    pub name: String,
    pub root: PathBuf,
    /// Shuffled, the same way every time.
    pub files: Vec<String>,
    pub bytes: u64,
}

impl Tree {
    pub fn generate(shape: &Shape, work: &Path) -> Result<Self> {
        let root = work.join("trees").join(shape.name);
        let mut rng = fastrand::Rng::with_seed(1);
        for number in 0..shape.files {
            let folder = root.join(format!("group-{}/folder-{}", number / 2000, number / 100));
            let mut contents = vec![0; rng.usize(..2 * shape.mean_size)];
            rng.fill(&mut contents);
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(format!("asset-{number}.bin")), contents)?;
        }
        Self::survey(shape.name, root)
    }

    pub fn copy(folder: &Path, work: &Path) -> Result<Self> {
        let real =
            folder.canonicalize().map_err(|cause| format!("{}: {cause}", folder.display()))?;
        let name = folder.file_name().unwrap_or("assets".as_ref()).to_string_lossy();
        let root = work.join("trees").join(&*name);
        if root.exists() {
            return Err(format!("two folders are called {name}").into());
        }
        copy_keeping_links(&real, &root, &real, &root)?;
        Self::survey(&name, root)
    }

    fn survey(name: &str, root: PathBuf) -> Result<Self> {
        let archive = bstpak::Packer::new(&root).into_vec()?;
        let pak = bstpak::Pak::from_bytes(&archive)?;
        let mut files: Vec<_> = pak.files().map(|file| file.name().to_owned()).collect();
        if files.is_empty() {
            return Err(format!("{name} has no files").into());
        }
        fastrand::Rng::with_seed(1).shuffle(&mut files);
        let bytes = pak.files().map(|file| file.bytes().len() as u64).sum();
        Ok(Self { name: name.to_owned(), root, files, bytes })
    }

    /// Gives one file of the benchmark's own new contents.
    pub fn edit_one_asset(&self) -> Result {
        Ok(fs::write(self.root.join("edited.txt"), format!("{:020}", fastrand::u64(..)))?)
    }
}

fn copy_keeping_links(from: &Path, to: &Path, old_root: &Path, new_root: &Path) -> Result {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (path, copy, kind) = (entry.path(), to.join(entry.file_name()), entry.file_type()?);
        if kind.is_dir() {
            copy_keeping_links(&path, &copy, old_root, new_root)?;
        } else if !kind.is_symlink() {
            fs::copy(path, copy)?;
        } else {
            let (text, real) = (fs::read_link(&path)?, path.canonicalize()?);
            match real.strip_prefix(old_root) {
                Ok(_) if text.components().count() == 1 => symlink(text, copy)?,
                Ok(inside) => symlink(new_root.join(inside), copy)?,
                Err(_) => symlink(real, copy)?,
            }
        }
    }
    Ok(())
}
