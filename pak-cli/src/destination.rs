//! The pack that a verb writes: what it may replace, and what to warn of afterwards.

use std::fs;
use std::path::Path;

use pak_core::{Editor, ErrorKind, PakFile};

use crate::failure::{Failure, Result};
use crate::options::Compressing;
use crate::output::{self, counted, quoted};
use crate::{names, progress};

/// How many warnings about names are spelt out.
const MAX_WARNINGS: usize = 20;

/// A slip of the arguments must not destroy an executable, or another program's `.pak`.
pub fn check_replaceable(out: &Path) -> Result {
    use ErrorKind::{Damaged, IsADirectory, NewerVersion, NotFound, TooLarge, Truncated};

    let Err(error) = PakFile::open(out) else { return Ok(()) };
    match error.kind() {
        NotFound | Damaged | Truncated | NewerVersion | TooLarge => Ok(()),
        IsADirectory => Err(error.into()),
        _ if fs::metadata(out).is_ok_and(|found| found.len() == 0) => Ok(()),
        _ => Err(Failure::Error(format!("{error}; choose another name, or delete it first"))),
    }
}

/// Replaces `out` with a pack of what `fill` adds. Other writers of `out` are kept waiting from
/// before `fill` starts, so that it may read the old one.
pub fn replace(
    out: &Path,
    compression: &Compressing,
    action: &'static str,
    fill: impl FnOnce(&mut Editor<'_>) -> Result,
) -> Result {
    check_replaceable(out)?;
    let mut editor = compression.for_editor(progress::waiting_for(out, || Editor::create(out))?)?;
    fill(&mut editor)?;
    editor.on_progress(progress::bar(action)).commit()?;
    warn_of_names(out, &[""]);
    Ok(())
}

/// Warns of what other systems could not extract from these files and folders of `pack`.
pub fn warn_of_names(pack: &Path, places: &[impl AsRef<str>]) {
    // The work is done, so a pack that has since been taken away is no failure.
    let Ok(pack) = PakFile::open(pack) else { return };
    let mut faults = pack.unportable_names();
    faults.retain(|fault| {
        fault.names().any(|name| {
            let mut places = places.iter().map(AsRef::as_ref);
            places.any(|place| names::is_within(name, place) || names::is_within(place, name))
        })
    });
    faults.iter().take(MAX_WARNINGS).for_each(output::warn);
    if let Some(rest @ 1..) = faults.len().checked_sub(MAX_WARNINGS) {
        let (pack, rest) = (quoted(pack.path()), counted(rest, "more such name"));
        output::warn(format_args!("{pack} has {rest}"));
    }
}
