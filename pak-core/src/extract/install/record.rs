//! The record of what was installed in a folder. Every later release must be able to read it.
//!
//! It is the file `.bstpak-installed` at the top of the folder. It is UTF-8, and each of its lines
//! ends in a line feed:
//!
//! ```text
//! bstpak install record 1
//! installed f 629cdf7d0335bb19 4 config.toml
//! pending f 26b41c771bbf9869 6 config.toml
//! installed x 29fdb5677e281abe 10 hooks/on start
//! installed f 0000000000000000 0 saves/
//! installed f 375c595a0a9c0cb7 5 themes/café.toml
//! end 51a7e9908fd710da
//! ```
//!
//! The last line has the hash of all the bytes before it. Each line in between has five fields,
//! with one space between them:
//!
//! | Field | Value |
//! |---|---|
//! | state | `installed` if these bytes were seen under this name. `pending` if a run was about to write them, and may or may not have. |
//! | mode | `x` if the file was shipped as executable, or else `f`. |
//! | hash | XXH64 with a seed of 0, as 16 hexadecimal digits. |
//! | size | In bytes, in decimal. |
//! | name | A name as an archive stores it, up to the end of the line. An empty folder's ends in `/`, and its hash and size are 0. |
//!
//! The lines are in bytewise order of name. A name has at most one line of each state, and
//! `installed` comes first. A record that breaks any of these rules is ignored as a whole.

use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::Path;

use pak_base::error::{Context, Result};
use pak_base::sys::Draft;

use crate::extract::digest::Digest;
use crate::extract::drafts::DraftNames;
use crate::extract::faults;
use crate::extract::paths::{look_at, path_of};

const FILE_NAME: &str = ".bstpak-installed";
const FIRST_LINE: &str = "bstpak install record 1\n";
/// Enough for millions of files. A larger record is not read.
const MAX_SIZE: u64 = 256 << 20;

/// One version of a file, as it was shipped. A folder has the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Shipped {
    pub digest: Digest,
    pub is_executable: bool,
}

/// What the record says of one name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Entry<'a> {
    pub name: &'a str,
    pub installed: Option<Shipped>,
    pub pending: Option<Shipped>,
}

/// Whether `name` could be taken for the record, the lock or a draft.
pub(super) fn is_reserved(name: &str) -> bool {
    name.get(..8).is_some_and(|start| start.eq_ignore_ascii_case(".bstpak-"))
}

/// The bytes of the record in `root`. There are none if it is missing, or is no regular file.
pub(super) fn read(root: &Path) -> Result<Vec<u8>> {
    let path = root.join(FILE_NAME);
    match look_at(&path)? {
        Some(found) if found.is_file() && found.len() <= MAX_SIZE => {
            fs::read(&path).context("read", &path)
        }
        _ => Ok(Vec::new()),
    }
}

/// Replaces the record in `root`, in one step.
pub(super) fn write(root: &Path, entries: &[Entry<'_>], draft_names: &DraftNames) -> Result<()> {
    let path = root.join(FILE_NAME);
    let draft = Draft::of(&path, draft_names.beside(&path), false)?;
    let written = faults::point().and_then(|()| draft.file().write_all(encode(entries).as_bytes()));
    written.and_then(|()| faults::point()).context("write", &path)?;
    draft.publish(&path)
}

pub(super) fn encode(entries: &[Entry<'_>]) -> String {
    let mut text = FIRST_LINE.to_owned();
    for Entry { name, installed, pending } in entries {
        for (state, shipped) in [("installed", installed), ("pending", pending)] {
            if let Some(Shipped { digest: Digest { size, hash }, is_executable }) = shipped {
                let mode = if *is_executable { "x" } else { "f" };
                let _ = writeln!(text, "{state} {mode} {hash:016x} {size} {name}");
            }
        }
    }
    let last_line = last_line(text.as_bytes());
    text + &last_line
}

/// The entries of a record. A damaged one has none, so no file counts as ours.
pub(super) fn parse(bytes: &[u8]) -> Vec<Entry<'_>> {
    try_parse(bytes).unwrap_or_default()
}

fn try_parse(bytes: &[u8]) -> Option<Vec<Entry<'_>>> {
    let (body, end) = bytes.split_at(bytes.len().checked_sub(last_line(b"").len())?);
    if end != last_line(body).as_bytes() {
        return None;
    }
    let mut entries: Vec<Entry<'_>> = Vec::new();
    for line in str::from_utf8(body).ok()?.strip_prefix(FIRST_LINE)?.split_terminator('\n') {
        let (state, shipped, name) = parse_line(line)?;
        if entries.last().is_none_or(|last| last.name < name) {
            entries.push(Entry { name, ..Entry::default() });
        }
        let entry = entries.last_mut().filter(|it| it.name == name && it.pending.is_none())?;
        match state {
            "installed" if entry.installed.is_none() => entry.installed = Some(shipped),
            "pending" => entry.pending = Some(shipped),
            _ => return None,
        }
    }
    Some(entries)
}

fn parse_line(line: &str) -> Option<(&str, Shipped, &str)> {
    let mut fields = line.splitn(5, ' ');
    let state = fields.next()?;
    let is_executable = fields.next().filter(|mode| matches!(*mode, "f" | "x"))? == "x";
    let hash = u64::from_str_radix(fields.next()?, 16).ok()?;
    let size = fields.next()?.parse().ok()?;
    let name = fields.next().filter(|it| !is_reserved(it) && path_of(Path::new(""), it).is_ok())?;
    Some((state, Shipped { digest: Digest { size, hash }, is_executable }, name))
}

fn last_line(before: &[u8]) -> String {
    format!("end {:016x}\n", Digest::of(before).hash)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(name: &str) -> Entry<'_> {
        let shipped = Shipped { digest: Digest::of(name.as_bytes()), is_executable: true };
        Entry { name, installed: Some(shipped), pending: Some(Shipped::default()) }
    }

    #[test]
    fn any_cut_or_changed_bit_voids_the_whole_record() {
        let entries = [entry(" a b"), entry("c/"), entry("é")];
        let sound = encode(&entries).into_bytes();
        assert_eq!(parse(&sound), entries);
        for at in 0..sound.len() {
            assert_eq!(parse(&sound[..at]), []);
            for bit in 0..8 {
                let mut damaged = sound.clone();
                damaged[at] ^= 1 << bit;
                assert_eq!(parse(&damaged), []);
            }
        }
    }

    #[test]
    fn a_forged_record_with_a_right_hash_is_ignored_too() {
        let long = "n".repeat(1025);
        let names = ["../a", "/a", "a/../../b", "a\\..\\..\\b", "", "/", "a//", "a\0", &long];
        for name in names.into_iter().chain([FILE_NAME, ".BSTPAK-install~"]) {
            assert_eq!(parse(encode(&[entry(name)]).as_bytes()), [], "{name}");
        }
        for names in [["b", "a"], ["a", "a"]] {
            assert_eq!(parse(encode(&names.map(entry)).as_bytes()), []);
        }
    }
}
