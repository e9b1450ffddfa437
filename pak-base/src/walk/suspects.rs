//! Files that people ship by mistake. They are packed all the same, with a warning.

use std::path::PathBuf;
use std::{fmt, fs};

use super::Listed;
use crate::error::quoted_path;
use crate::name::{self, Pattern};

/// No key or Git LFS pointer is larger, so no larger file is opened.
const LARGEST_SUSPECT: u64 = 16 << 10;
/// A pointer's three lines take about 130 bytes, and each rare extension 80 more.
const LARGEST_POINTER: u64 = 320;
/// How many files a warning names.
const MAX_NAMED: usize = 3;

/// Something that was done, and is probably a mistake, such as packing a private key. It displays
/// as one line, which names the files and says what to do about it.
#[derive(Clone, Debug)]
pub struct Warning(String);

impl Warning {
    #[doc(hidden)]
    pub fn new(message: String) -> Self {
        Self(message)
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Environment,
    PrivateKey,
    LfsPointer,
}

/// Collects the doubtful files of one folder.
pub struct SuspectFiles {
    keep: Vec<Pattern>,
    found: [Vec<PathBuf>; 3],
}

impl SuspectFiles {
    /// What the `keep` patterns cover gets no warning. The walk has checked them.
    pub fn new(keep: &[String]) -> Self {
        let keep = keep.iter().filter_map(|text| Pattern::new(text).ok()).collect();
        Self { keep, found: Default::default() }
    }

    /// Returns whether `source` is suspect, even if `keep` silences the warning. Without its `size`
    /// the file is not opened, and only its name is looked at.
    pub fn examine(&mut self, source: &Listed, size: Option<u64>) -> bool {
        let base = name::base(&source.name);
        let kind = by_name(base).or_else(|| by_contents(source, base, size?));
        let Some(kind) = kind.filter(|_| !source.is_dir) else { return false };
        if !self.keep.iter().any(|pattern| pattern.covers(&source.name)) {
            self.found[kind as usize].push(source.path.clone());
        }
        true
    }

    /// One warning for each kind of mistake, however many files show it.
    pub fn warnings(&self) -> Vec<Warning> {
        const LEAVE_OUT: &str = "use `exclude` to leave out such a file";
        let kinds = [
            (Kind::Environment, "settings that usually hold secrets are packed", LEAVE_OUT),
            (Kind::PrivateKey, "a private key is packed", LEAVE_OUT),
            (
                Kind::LfsPointer,
                "a Git LFS pointer is packed in place of its file",
                "run `git lfs pull`, use `exclude` to leave it out",
            ),
        ];
        let mut warnings = Vec::new();
        for (kind, what, remedy) in kinds {
            let Some((first, others)) = self.found[kind as usize].split_first() else { continue };
            let mut files = quoted_path(first);
            for path in others.iter().take(MAX_NAMED - 1) {
                files += &format!(", {}", quoted_path(path));
            }
            if others.len() >= MAX_NAMED {
                files += &format!(" and {} more", others.len() + 1 - MAX_NAMED);
            }
            warnings.push(Warning(format!("{what}: {files}; {remedy}, or `keep` if it is meant")));
        }
        warnings
    }
}

fn by_name(base: &str) -> Option<Kind> {
    match base.as_bytes() {
        [b'.', b'e' | b'E', b'n' | b'N', b'v' | b'V']
        | [b'.', b'e' | b'E', b'n' | b'N', b'v' | b'V', b'.' | b'-' | b'_', ..]
        | [.., b'.', b'e', b'n', b'v']
        | b".envrc" => (!is_template(base)).then_some(Kind::Environment),
        b"id_rsa" | b"id_dsa" | b"id_ecdsa" | b"id_ed25519" => Some(Kind::PrivateKey),
        [.., b'.', b'p', b'1', b'2'] | [.., b'.', b'p', b'f', b'x'] => Some(Kind::PrivateKey),
        _ => None,
    }
}

/// Whether a name such as `.env.example` says that the values in it are made up.
fn is_template(base: &str) -> bool {
    const WORDS: [&str; 7] =
        ["example", "sample", "template", "tmpl", "dist", "defaults", "schema"];
    base.to_ascii_lowercase().split(['.', '-', '_']).any(|word| WORDS.contains(&word))
}

fn by_contents(source: &Listed, base: &str, size: u64) -> Option<Kind> {
    let may_be_key = size <= LARGEST_SUSPECT && !is_media_or_code(base);
    if size == 0 || (size > LARGEST_POINTER && !may_be_key) {
        return None;
    }
    // A file that cannot be read is reported when it is packed.
    let bytes = fs::read(&source.path).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    if text.starts_with("version https://git-lfs.github.com/spec/") {
        return Some(Kind::LfsPointer);
    }
    (may_be_key && holds_private_key(&text)).then_some(Kind::PrivateKey)
}

/// Most assets are these. Code and manuals may also quote a key's first line without holding one.
fn is_media_or_code(base: &str) -> bool {
    matches!(
        base.rsplit_once('.').unwrap_or_default().1.as_bytes(),
        b"png"
            | b"jpg"
            | b"gif"
            | b"webp"
            | b"svg"
            | b"ogg"
            | b"wav"
            | b"woff2"
            | b"js"
            | b"mjs"
            | b"ts"
            | b"map"
            | b"css"
            | b"html"
            | b"md"
            | b"rs"
    )
}

/// PEM, OpenSSH, OpenPGP and PuTTY keys, also inside JSON, as cloud providers hand them out.
fn holds_private_key(text: &str) -> bool {
    // Searching for one rare letter is the only fast search in an unoptimised macro.
    let is_header = |(at, _): (usize, &str)| {
        let (before, after) = text.split_at(at);
        let Some(label) = before.strip_suffix("PRI") else { return false };
        let label = label.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == ' ');
        label.ends_with("-----")
            && ["VATE KEY-----", "VATE KEY BLOCK-----"].iter().any(|end| after.starts_with(end))
    };
    text.starts_with("PuTTY-User-Key-File-") || text.match_indices('V').any(is_header)
}
