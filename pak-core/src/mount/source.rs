//! Layers of the user's own.

use std::io;
use std::path::Path;
use std::sync::Arc;

use pak_base::error::{Error, Result, quoted};

use super::{Assembly, Mount, file_row};
use crate::layer::{FileRef, Nature, Node, Origin, OriginKind, TableLayer};
use crate::read::{FileRange, Storage, digest};

/// A layer of your own, such as a database, for [`Mount::source`].
///
/// Folders, case, bare names, real paths and the rest follow from these two methods.
///
/// ```
/// use std::io;
/// use pak_core::{Mount, Resolver, Source};
///
/// struct Squares;
///
/// impl Source for Squares {
///     fn names(&self) -> io::Result<Vec<String>> {
///         Ok((1..10).map(|n| n.to_string()).collect())
///     }
///
///     fn read(&self, name: &str) -> io::Result<Vec<u8>> {
///         let n: u8 = name.parse().map_err(io::Error::other)?;
///         Ok(vec![n * n])
///     }
/// }
///
/// let assets = Resolver::builder().mount(Mount::source(Squares).at("squares")).build()?;
/// assert_eq!(*assets.read("squares/7")?, [49]);
/// # Ok::<(), pak_core::Error>(())
/// ```
pub trait Source: Send + Sync + 'static {
    /// The name of every file, in any order. It is called when the resolver is built and on each
    /// refresh. A name that breaks the rules is one of the resolver's problems.
    fn names(&self) -> io::Result<Vec<String>>;

    /// The bytes of a file, by the very name that [`names`](Self::names) gave. `NotFound` lets
    /// the lower layers answer.
    ///
    /// Nothing is cached. It is called for any question about that file, its size included, and by
    /// a watcher for every file each time that it looks.
    fn read(&self, name: &str) -> io::Result<Vec<u8>>;

    /// What messages call it. The default is the name of its type.
    fn label(&self) -> String {
        std::any::type_name::<Self>().to_owned()
    }
}

impl Mount {
    /// A layer of your own.
    pub fn source(source: impl Source) -> Self {
        let (label, source): (_, Arc<dyn Source>) = (source.label(), Arc::new(source));
        let origin = Origin::unique(OriginKind::Custom, format!("the source {}", quoted(&label)));
        Self::new(None, move |assembly| add_source(assembly, &source, &label, &origin))
    }
}

fn add_source(
    assembly: &mut Assembly<'_>,
    source: &Arc<dyn Source>,
    label: &str,
    origin: &Origin,
) -> Result<()> {
    let (mut rows, mut names, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    for typed in source.names().map_err(|cause| failure("list", origin, cause))? {
        match file_row(&typed) {
            Ok(row) => {
                rows.push(row);
                names.push(typed);
            }
            Err(error) => problems.push(Error::new(error.kind(), format!("in {origin}, {error}"))),
        }
    }
    let (source, own_origin) = (Arc::clone(source), origin.clone());
    let fetch = move |name: &str, at: usize| match source.read(&names[at]) {
        Ok(bytes) => {
            let holder = digest(&bytes);
            Ok(Some(Node::File(FileRef::new(
                name,
                FileRange::whole(name, Storage::memory(bytes, holder)),
            ))))
        }
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(failure(&format!("read {} from", quoted(name)), &own_origin, cause)),
    };
    let layer = TableLayer::listed(Path::new(label), &rows, Nature::Listed, fetch)?;
    assembly.add(Arc::new(layer.with_problems(problems)), origin.clone())?;
    assembly.require_subtree()
}

fn failure(action: &str, origin: &Origin, cause: io::Error) -> Error {
    let message = format!("cannot {action} {origin}: {cause}");
    Error::with_source(cause, message)
}
