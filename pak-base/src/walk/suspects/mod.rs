//! Files that people ship by mistake: secrets, and what git leaves in place of a real file.
//!
//! Each is an error, unless `keep` or `exclude` covers it. A false alarm stops a build, so a file is
//! suspect only on good evidence.

mod git;
mod keys;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};

pub use self::git::refuse_text_link;
use super::Listed;
use super::filter::{is_secret_name, is_template};
use crate::error::{Error, ErrorKind, Result, quoted_path};
use crate::name::{self, Pattern};

/// A file whose extension says nothing is searched for a key only up to this size.
const LARGEST_KEY: u64 = 16 << 10;
/// A file such as `tls.pem` can hold many certificates beside its key.
const LARGEST_KEY_FILE: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Secrets,
    PrivateKey,
    LfsPointer,
    TextLink,
}

impl Kind {
    /// Continues a sentence that starts with the file's path.
    fn explanation(self) -> &'static str {
        match self {
            Self::Secrets => "usually holds secrets",
            Self::PrivateKey => "holds a private key",
            Self::LfsPointer => "is a Git LFS pointer, and not the real file; run `git lfs pull`",
            Self::TextLink => git::TEXT_LINK,
        }
    }
}

/// Collects the suspect files of one folder, so that one error can name them all.
pub struct SuspectFiles {
    keep: Vec<Pattern>,
    allows_secrets: bool,
    found: Vec<(PathBuf, Kind)>,
}

impl SuspectFiles {
    /// What the `keep` patterns cover is let in. The walk has checked them.
    pub fn new(keep: &[String], allows_secrets: bool) -> Self {
        let keep = keep.iter().filter_map(|text| Pattern::new(text).ok()).collect();
        Self { keep, allows_secrets, found: Vec::new() }
    }

    /// Looks at `source`. Without its `size` the file is not opened, and only its name counts.
    ///
    /// Returns whether the next build must open the file again even if it is unchanged, because
    /// other options, or another file, could make it an error.
    pub fn examine(&mut self, source: &Listed, size: Option<u64>) -> bool {
        if source.is_dir {
            return false;
        }
        if source.is_secret && !self.allows_secrets {
            self.note(secret_folder(source).unwrap_or(&source.path), Kind::Secrets);
            return true;
        }
        let Some(size) = size else { return false };
        let Some(kind) = by_contents(source, size) else { return false };
        let is_mistake = match kind {
            Kind::Secrets | Kind::PrivateKey => !self.allows_secrets,
            Kind::LfsPointer => true,
            Kind::TextLink => git::link_target(&source.path).is_some_and(|target| target.exists()),
        };
        if is_mistake && !self.keep.iter().any(|pattern| pattern.covers(&source.name)) {
            self.note(&source.path, kind);
        }
        true
    }

    fn note(&mut self, path: &Path, kind: Kind) {
        if self.found.last().is_none_or(|(last, _)| last != path) {
            self.found.push((path.to_owned(), kind));
        }
    }

    /// Fails if any file was suspect. The error names each, with its cure.
    pub fn check(&self) -> Result<()> {
        let it = if self.found.len() == 1 { "it" } else { "each" };
        self.check_with(&format!(
            "name {it} under `exclude` to leave it out, or under `keep` to pack it as it is"
        ))
    }

    /// The same, for a caller that has no patterns. `advice` says how to let a file in.
    pub fn check_with(&self, advice: &str) -> Result<()> {
        let line = |(path, kind): &(PathBuf, Kind)| {
            format!("{} {}", quoted_path(path), kind.explanation())
        };
        let is_secret = |kind| matches!(kind, Kind::Secrets | Kind::PrivateKey);
        let message = match &self.found[..] {
            [] => return Ok(()),
            [only] if is_secret(only.1) => format!("{}; {advice}", line(only)),
            [only] => format!("{}; or else {advice}", line(only)),
            all => {
                let lines: String =
                    all.iter().map(|found| format!("  {}\n", line(found))).collect();
                let lead = if all.iter().all(|found| is_secret(found.1)) { "" } else { "or else " };
                format!(
                    "{} files are probably not meant to ship:\n{lines}{lead}{advice}",
                    all.len()
                )
            }
        };
        Err(Error::new(ErrorKind::InvalidInput, message).at(&self.found[0].0))
    }
}

/// The outermost folder called `.env` that holds `source`. It may have thousands of files.
fn secret_folder(source: &Listed) -> Option<&Path> {
    let folders = source.name.rsplit('/').zip(source.path.ancestors()).skip(1);
    folders.filter(|(base, _)| is_secret_name(base, true)).last().map(|(_, path)| path)
}

/// What the file's bytes look like. Only a small file is opened, so most assets are not.
fn by_contents(source: &Listed, size: u64) -> Option<Kind> {
    let base = name::base(&source.name);
    let extension = base.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
    let largest_key = largest_key(&extension);
    if size > largest_key.max(git::LARGEST_STAND_IN) {
        return None;
    }
    // A file that cannot be read is reported when it is packed.
    let bytes = fs::read(&source.path).ok()?;
    if git::is_lfs_pointer(&bytes) {
        return Some(Kind::LfsPointer);
    }
    if git::looks_like_link(&bytes) {
        return Some(Kind::TextLink);
    }
    if size > largest_key {
        return None;
    }
    let text = decode(&bytes);
    // Babylon.js has binary textures with this extension.
    if extension == "env" && !is_template(base) && !text.contains('\0') {
        return Some(Kind::Secrets);
    }
    (keys::is_in_text(&text) || keys::is_in_binary(&extension, &bytes)).then_some(Kind::PrivateKey)
}

/// The size up to which a file with this extension is searched for secrets.
fn largest_key(extension: &str) -> u64 {
    match extension.as_bytes() {
        b"pem" | b"key" | b"asc" | b"p12" | b"pfx" | b"env" => LARGEST_KEY_FILE,
        // Most assets are media or code, and opening them all would slow a build.
        b"png" | b"jpg" | b"gif" | b"webp" | b"svg" | b"ogg" | b"wav" | b"woff2" => 0,
        b"js" | b"mjs" | b"ts" | b"map" | b"css" | b"html" | b"md" | b"rs" => 0,
        _ => LARGEST_KEY,
    }
}

/// The text of a file, as far as it is ASCII. PowerShell's `>` writes UTF-16.
fn decode(bytes: &[u8]) -> String {
    match bytes {
        [0xff, 0xfe, utf16 @ ..] | [0xfe, 0xff, utf16 @ ..] => {
            String::from_utf8_lossy(utf16).replace('\0', "")
        }
        _ => String::from_utf8_lossy(bytes).into_owned(),
    }
}
