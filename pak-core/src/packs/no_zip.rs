//! What stands in for `zip/` without the feature. Only a file's contents say that it is a zip, so
//! this error cannot come at compile time.

use pak_base::error::{Error, ErrorKind, Result};

use crate::layer::TableLayer;
use crate::packs::Storage;

pub(crate) fn open_zip(storage: Storage) -> Result<TableLayer> {
    let why = "is a zip file; turn on the `zip` feature of bstpak to read those";
    Err(Error::about(ErrorKind::Unsupported, storage.path(), why))
}

pub(crate) fn ends_as_zip(_storage: &Storage) -> Result<bool> {
    Ok(false)
}
