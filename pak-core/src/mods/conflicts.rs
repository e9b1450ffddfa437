//! Files that more than one layer has.

use pak_base::error::Result;

use crate::layer::Origin;
use crate::resolve::Resolver;

/// A file that two or more layers have. See [`Resolver::conflicts`].
#[derive(Clone, Debug)]
pub struct Conflict {
    name: String,
    origins: Vec<Origin>,
}

impl Conflict {
    /// The file's full name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The layers that have it, at least two. The first is the one that answers.
    pub fn origins(&self) -> &[Origin] {
        &self.origins
    }
}

#[cfg(feature = "mods")]
impl Resolver {
    /// Every file that more than one layer has, in bytewise order of name. No file is read.
    ///
    /// These are the files of which [`read_all`](Self::read_all) gives several copies, whether or
    /// not the copies differ. So a mod that replaces one of the game's files is in the list, and
    /// two mods that both replace it show as a third origin.
    ///
    /// ```
    /// # use pak_core as bstpak;
    /// use bstpak::{Mount, Resolver};
    ///
    /// let assets = Resolver::builder()
    ///     .mount(Mount::files([("sky.txt", "blue"), ("sea.txt", "blue")]))
    ///     .mount(Mount::files([("sky.txt", "grey")]))
    ///     .build()?;
    /// let conflicts = assets.conflicts()?;
    /// assert_eq!((conflicts.len(), conflicts[0].name()), (1, "sky.txt"));
    /// assert_eq!(conflicts[0].origins(), assets.layers());
    /// # Ok::<(), bstpak::Error>(())
    /// ```
    pub fn conflicts(&self) -> Result<Vec<Conflict>> {
        let (stack, mut conflicts) = (self.stack(), Vec::new());
        for file in stack.files()?.into_iter().filter(|file| !file.overridden.is_empty()) {
            let origins =
                [file.origin(&stack.layers).clone()].into_iter().chain(file.overridden).collect();
            conflicts.push(Conflict { name: file.name, origins });
        }
        Ok(conflicts)
    }
}
