//! Layers of the user's own.

use std::io;
use std::path::Path;
use std::sync::Arc;

use pak_base::error::{Error, Result, quoted};

use super::Mount;
use super::memory::{file_name, whole_file};
use crate::layer::{Layer, Origin, OriginKind, Row, TableLayer};
use crate::read::digest;

/// A layer of your own, such as a database, for [`Mount::source`].
///
/// It only lists its files and reads them. The resolver adds the rest: folders, ignoring case, bare
/// names, real paths and so on.
///
/// ```
/// # use pak_core as bstpak;
/// use std::io;
/// use bstpak::{Mount, Resolver, Source};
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
/// # Ok::<(), bstpak::Error>(())
/// ```
pub trait Source: Send + Sync + 'static {
    /// The name of every file, in any order. It is called when the resolver is built and on each
    /// refresh. A name that breaks the rules is one of the resolver's problems.
    fn names(&self) -> io::Result<Vec<String>>;

    /// The bytes of a file, by its name exactly as [`names`](Self::names) gave it. An error of the
    /// kind `NotFound` lets the lower layers answer.
    ///
    /// Nothing is cached. This is called for any question about that file, even for its size. A
    /// watcher calls it for every file, each time that it checks for changes.
    fn read(&self, name: &str) -> io::Result<Vec<u8>>;

    /// What messages call it. The default is the name of its type.
    fn label(&self) -> String {
        std::any::type_name::<Self>().to_owned()
    }
}

impl Mount {
    /// A layer of your own. See [`Source`] for an example.
    pub fn source(source: impl Source) -> Self {
        Self::shared_source(Arc::new(source))
    }

    fn shared_source(source: Arc<dyn Source>) -> Self {
        let label = source.label();
        let origin = Origin::unique(OriginKind::Custom, format!("the source {}", quoted(&label)));
        Self::new(None, move |loader, options| {
            let layer = list(Arc::clone(&source), &label, origin.clone())?;
            loader.add(Arc::new(Layer::Table(layer)), origin.clone(), options)
        })
    }
}

/// A layer of the names that `source` has now.
fn list(source: Arc<dyn Source>, label: &str, origin: Origin) -> Result<TableLayer> {
    let (mut rows, mut own_names, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    for own_name in source.names().map_err(|cause| failure("list", &origin, cause))? {
        match file_name(&own_name) {
            Ok(name) => {
                rows.push(Row::new(name, false));
                own_names.push(own_name);
            }
            Err(error) => problems.push(Error::new(error.kind(), format!("in {origin}, {error}"))),
        }
    }
    let fetch = move |name: &str, at: usize| match source.read(&own_names[at]) {
        Ok(bytes) => {
            let id = digest(&bytes);
            Ok(Some(whole_file(name, Arc::new(bytes), id)))
        }
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(failure(&format!("read {} from", quoted(name)), &origin, cause)),
    };
    Ok(TableLayer::listed(Path::new(label), &rows, fetch)?.with_problems(problems))
}

fn failure(action: &str, origin: &Origin, cause: io::Error) -> Error {
    let message = format!("cannot {action} {origin}: {cause}");
    Error::with_source(cause, message)
}
