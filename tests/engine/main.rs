//! Bare names, real paths, resource kinds and hot reload.

mod bare;
mod kinds;
mod paths;
mod sweep;
#[cfg(feature = "watch")]
mod watch;

use bstpak::{EmbeddedPak, Mount, Packer, Resolver, ResolverBuilder, ResourceManager, include_pak};
use test_support::Tree;

/// Each file holds its own name. A debug build reads the asset folder instead of the archive.
static OVERLAID: EmbeddedPak = include_pak!("tests/engine/assets", exclude = ["*.psd"]);
/// The same, as a release build has it.
static EMBEDDED: EmbeddedPak =
    include_pak!("tests/engine/assets", exclude = ["*.psd"], debug = "embedded");

/// A game's folder: `mods` above every pack, of which there is `base.pak` at first.
struct Game {
    home: Tree,
    temp: Tree,
}

impl Game {
    /// Each of `packed` holds its own name.
    fn new(packed: &[&str]) -> Self {
        let game = Self { home: Tree::empty(), temp: Tree::empty() };
        game.pack("base.pak", &packed.iter().map(|&name| (name, name)).collect::<Vec<_>>());
        game
    }

    fn pack(&self, name: &str, files: &[(&str, &str)]) {
        Packer::new(Tree::new(files).path()).optional(true).write_to(self.home.join(name)).unwrap();
    }

    fn packs(&self) -> Mount {
        Mount::each_in(self.home.path()).arrange(|names| names.retain(|it| it.ends_with(".pak")))
    }

    fn builder(&self) -> ResolverBuilder {
        Resolver::builder().dir(self.home.join("mods")).mount(self.packs())
    }

    fn resolver(&self) -> Resolver {
        self.builder().build().unwrap()
    }

    fn manager(&self) -> ResourceManager {
        ResourceManager::new_in(self.resolver(), self.temp.path())
    }
}

fn count_in(folder: impl AsRef<std::path::Path>) -> usize {
    std::fs::read_dir(folder).unwrap().count()
}
