//! The patches of one resolver, and what becomes of each.

use std::any::Any;
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result};

use super::chain::{Chain, Verdict};
use super::identify::{CrcCache, Identifier};
use super::layer::{self, Part};
use super::record::PatchRecord;
use crate::layer::{Layer, Origin, OriginKind};
use crate::mount::{Loader, Rewriter};

/// Applies patches to each archive that they fit, as that archive is mounted.
pub(crate) struct Patches {
    patches: Vec<Patch>,
    /// The archives that were given as patches, have no record, and have not been mounted.
    strays: Vec<Origin>,
    identifier: Identifier,
    /// Whether folders and sources of the user's own can be patched. Identifying one means reading
    /// all of its files, which a program should not do at every start.
    pub may_patch_folders: bool,
}

struct Patch {
    part: Part,
    record: PatchRecord,
    verdict: Verdict,
}

impl Patches {
    /// The patches of this load, which all mounts of patches add to.
    pub fn of<'a>(loader: &'a mut Loader<'_>, crcs: &CrcCache) -> &'a mut Self {
        let none_yet = || {
            let (patches, strays, identifier) = (Vec::new(), Vec::new(), Identifier::new(crcs));
            Box::new(Self { patches, strays, identifier, may_patch_folders: false }) as _
        };
        let rewriter: &mut dyn Any = &mut **loader.rewriter.get_or_insert_with(none_yet);
        rewriter.downcast_mut().expect("nothing else rewrites layers")
    }

    pub fn add(&mut self, layer: Arc<Layer>, origin: Origin) -> Result<()> {
        // A folder of patches may be mounted twice.
        if self.patches.iter().any(|patch| patch.part.origin == origin) {
            return Ok(());
        }
        match PatchRecord::of_layer(&layer)? {
            Some(record) => {
                let part = Part { layer, origin };
                self.patches.push(Patch { part, record, verdict: Verdict::Unrelated });
            }
            None => self.strays.push(origin),
        }
        Ok(())
    }
}

impl Rewriter for Patches {
    fn rewrite(&mut self, layer: Arc<Layer>, origin: &Origin) -> Result<Arc<Layer>> {
        // The game's own pack may lie in the same folder as its patches.
        self.strays.retain(|stray| stray != origin);
        // A debug build's asset folder is of another kind, so debug and release builds agree.
        let is_folder = matches!(origin.kind(), OriginKind::Dir | OriginKind::Custom);
        if self.patches.is_empty() || (is_folder && !self.may_patch_folders) {
            return Ok(layer);
        }
        let base = self.identifier.identify(&layer)?;
        let records: Vec<_> = self.patches.iter().map(|patch| &patch.record).collect();
        // No patch has to do with a mod, and there may be thousands of those.
        if !records.iter().any(|record| record.from == base || record.to == base) {
            return Ok(layer);
        }
        let Chain { applied, verdicts } = Chain::choose(base, &records);
        for (patch, verdict) in self.patches.iter_mut().zip(verdicts) {
            patch.verdict = patch.verdict.max(verdict);
        }
        if applied.is_empty() {
            return Ok(layer);
        }
        let chain = applied.iter().map(|&at| self.patches[at].part.clone());
        let parts = [Part { layer, origin: origin.clone() }].into_iter().chain(chain);
        layer::patched(parts.collect()).map(Arc::new)
    }

    fn problems(&self) -> Vec<Error> {
        let strays = self.strays.iter().map(stray_problem);
        strays.chain(self.patches.iter().filter_map(Patch::problem)).collect()
    }
}

impl Patch {
    fn problem(&self) -> Option<Error> {
        let from = self.record.from;
        let (kind, why) = match self.verdict {
            Verdict::Covered => return None,
            Verdict::Unrelated => (
                ErrorKind::InvalidInput,
                &*format!(
                    "nothing that is mounted has the version that it starts from, the tree {from}; \
                     it is for a DLC or another archive that is not installed, or it is left over \
                     from an older version, or an earlier patch is missing"
                ),
            ),
            Verdict::Outdated => (
                ErrorKind::InvalidInput,
                "it is a patch for another version, which is older than this one; it can be deleted",
            ),
            Verdict::Forked => (
                ErrorKind::Ambiguous,
                "the patches lead from one version to several different ones; remove all but those \
                 for one of them",
            ),
            Verdict::Unordered => (
                ErrorKind::Ambiguous,
                "one version undoes another, so the order of the patches cannot be told; remove \
                 all but those that lead straight to the newest version",
            ),
        };
        Some(self.part.origin.error(kind, &format!("cannot be applied, because {why}")))
    }
}

fn stray_problem(archive: &Origin) -> Error {
    let cure = match archive.kind() {
        OriginKind::ZipFile => "if it holds a patch, unzip it",
        _ => "make it with `pak patch`, or mount it with `Mount::path`",
    };
    let why = "cannot be applied, because it has no record of what it is a patch of";
    archive.error(ErrorKind::InvalidInput, &format!("{why}; {cure}"))
}
