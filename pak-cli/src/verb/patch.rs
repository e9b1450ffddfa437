use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::ValueHint;
use pak_core::name::folders_above;

use crate::bundle::Reading;
use crate::compare::Comparer;
use crate::failure::{Failure, Result};
use crate::leaf::{Leaf, Leaves};
use crate::options::CompressionOptions;
use crate::output::quoted;
use crate::{destination, names};

/// Write a pack that turns one version into another when mounted over it
#[derive(Debug, clap::Args)]
#[command(after_help = "\
The patch holds each file that is new or changed, and an empty file `.wh.NAME` for each that is \
gone. Mount it with `removals(true)`.

Examples:
  pak patch v1.pak v2.pak -o patch.pak
  pak patch target/release/game assets -o patch.pak")]
pub struct Patch {
    /// What users have: a pack, a zip file, an executable or a folder
    #[arg(value_hint = ValueHint::AnyPath)]
    old: PathBuf,

    /// What they should see: a pack, an executable or a folder
    #[arg(value_hint = ValueHint::AnyPath)]
    new: PathBuf,

    /// The pack to write; an existing one is replaced in one step
    #[arg(short, long, value_name = "OUT.pak", value_hint = ValueHint::FilePath)]
    output: PathBuf,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    compression: CompressionOptions,
}

impl Patch {
    pub fn run(self) -> Result {
        let sides = [&self.old, &self.new];
        let out = self.output.canonicalize().ok();
        if out.is_some() && sides.iter().any(|side| side.canonicalize().ok() == out) {
            let out = quoted(&self.output);
            return Err(Failure::usage(format!("{out} is an input; give the patch another name")));
        }
        let old = self.reading.open(&self.old, &self.output)?;
        let new = self.reading.open_to_ship(&self.new, &self.output)?;
        self.reading.check_options(&sides)?;
        let (old, new) = (old.leaves()?, new.leaves()?);

        let mut comparer = Comparer::default();
        let mut changed = Leaves::new();
        for (name, leaf) in &new {
            if old.get(name).map_or(Ok(false), |old| comparer.same(old, leaf))? {
                continue;
            }
            if leaf.removes(name).is_some() {
                return Err(self.mistaken_for_removal(name));
            }
            changed.insert(name.clone(), *leaf);
        }
        let markers = markers(&old, &new);
        if let Some(name) = markers.iter().find(|name| is_folder(&changed, name).is_some()) {
            return Err(self.mistaken_for_removal(name));
        }
        destination::replace(&self.output, &self.compression, "Packing", |editor| {
            changed.iter().try_for_each(|(name, leaf)| leaf.add_to(editor, name))?;
            Ok(markers.iter().try_for_each(|marker| editor.add_bytes(marker, []))?)
        })
    }

    fn mistaken_for_removal(&self, name: &str) -> Failure {
        Failure::Error(format!(
            "{} in {} cannot be in a patch, where that name stands for a removal; rename it",
            quoted(name),
            quoted(&self.new)
        ))
    }
}

/// One for each outermost file or folder that is gone, or has changed from the one to the other.
fn markers(old: &Leaves<'_>, new: &Leaves<'_>) -> BTreeSet<String> {
    let gone = old.iter().filter_map(|(name, leaf)| {
        let mut path =
            folders_above(name).map(|it| (it, true)).chain([(&**name, leaf.is_folder())]);
        path.find(|&(name, was_folder)| is_folder(new, name) != Some(was_folder))
    });
    gone.map(|(name, _)| names::split(name))
        .map(|(folder, base)| format!("{folder}{}{base}", names::REMOVAL))
        .collect()
}

/// `None` if the tree has nothing of that name.
fn is_folder(tree: &Leaves<'_>, name: &str) -> Option<bool> {
    tree.get(name).map(Leaf::is_folder).or_else(|| names::inside(tree, name).next().map(|_| true))
}
