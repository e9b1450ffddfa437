//! An embedded archive in a debug build, which is read from its asset folder while that exists.

use pak_base::error::Result;

use super::{Key, Layer, Mounted, Node, Placement, Row};

/// The asset folder, or else the archive. Each call looks again at which of the two answers.
pub(crate) struct SourceLayer {
    /// It is placed so that its names are the archive's, which may have a prefix.
    pub folder: Mounted,
    /// There is none under `debug = "loose"`.
    pub archive: Option<Mounted>,
}

/// The methods that [`Layer`] describes.
impl SourceLayer {
    /// Whichever of the two answers now.
    pub fn current(&self) -> Result<&Mounted> {
        match (&*self.folder.layer, &self.archive) {
            (Layer::Folder(folder), Some(archive)) if !folder.exists()? => Ok(archive),
            _ => Ok(&self.folder),
        }
    }

    pub fn find(&self, key: Key<'_>) -> Result<Option<Node>> {
        let current = self.current()?;
        Ok(current.find(key)?.map(|node| node.held_by(&current.origin)))
    }

    pub fn spellings(&self, name: &str) -> Result<Vec<String>> {
        let current = self.current()?;
        let placement = Placement { ignore_case: true, ..current.placement.clone() };
        Mounted { placement, ..current.clone() }.spellings(name)
    }

    /// What `list` gives for whichever of the two answers.
    pub fn list(&self, list: &dyn Fn(&Mounted) -> Result<Vec<Row>>) -> Result<Vec<Row>> {
        let current = self.current()?;
        let mut rows = list(current)?;
        rows.iter_mut().for_each(|row| row.origin = Some(current.origin.clone()));
        Ok(rows)
    }
}
