//! Removal markers: empty files whose names say what is gone, as in OCI container images.
//!
//! | Marker | Meaning |
//! |---|---|
//! | `maps/.wh.old` | The file `maps/old` is gone, or that folder with all that it holds. |
//! | `maps/.wh..wh.folder` | `maps` is gone, unless something is still inside it. |
//!
//! Without the second, a folder that holds only markers is an empty folder.

use pak_base::name;

/// What a marker's name has before the name that it removes.
const PREFIX: &str = ".wh.";
/// To a reader that does not know this name, it is an ordinary marker that removes nothing.
const FOLDER_MARKER: &str = ".wh..wh.folder";

/// The marker that removes the file or folder `name`, with all that it holds.
pub(crate) fn removing(name: &str) -> String {
    name::join(parent(name), &format!("{PREFIX}{}", name::base(name)))
}

/// The marker that removes `folder` if it is empty.
pub(crate) fn removing_if_empty(folder: &str) -> String {
    name::join(folder, FOLDER_MARKER)
}

/// The reverse of [`removing`]. It is `Some` for the name of any kind of marker.
pub(crate) fn removed_name(marker: &str) -> Option<String> {
    let removed = name::base(marker).strip_prefix(PREFIX).filter(|removed| !removed.is_empty())?;
    Some([&marker[..marker.len() - name::base(marker).len()], removed].concat())
}

/// The reverse of [`removing_if_empty`].
pub(crate) fn emptied_folder(marker: &str) -> Option<&str> {
    (name::base(marker) == FOLDER_MARKER).then(|| parent(marker))
}

/// The folder that holds `name`.
pub(super) fn parent(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}
