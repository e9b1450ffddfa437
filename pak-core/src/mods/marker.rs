//! Finding where a mod's files start, by a file that every mod must have at its top.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::name;

use super::options::FindTop;
use crate::layer::{Key, Mounted, Node, OriginKind, Placement, Row, RowKind};
use crate::mount::{Mount, file_name};

/// How many folders may wrap a mod.
const MAX_DEPTH: usize = 4;

#[cfg(feature = "mods")]
impl Mount {
    /// Takes the top of each mod to be the folder that holds a file called `name`, such as
    /// `mod.toml`. A mod then works however many folders it was wrapped in, up to four, and
    /// whatever it has been renamed to.
    ///
    /// The shallowest such file counts. A mod that has none, or two at the same depth, is skipped,
    /// and [`problems`](crate::Resolver::problems) reports it. The search is made when the resolver
    /// is built, and on each refresh.
    ///
    /// It works on every kind of mount but [`embedded`](Self::embedded), where it is an error.
    pub fn marker(self, name: &str) -> Self {
        let marker = match file_name(name) {
            Ok(marker) => marker,
            Err(error) => return self.rejected(error),
        };
        let find_top: Box<FindTop> =
            Box::new(move |layer, problems| find_top(layer, &marker, problems));
        self.with_mod_options(|options| options.marker = Some(Arc::new(AssertUnwindSafe(find_top))))
    }
}

fn find_top(layer: &Mounted, marker: &str, problems: &mut Vec<Error>) -> Result<Option<String>> {
    if matches!(layer.origin.kind(), OriginKind::Embedded | OriginKind::SourceDir) {
        let message = "`marker` is for mods; use `subtree` to mount part of an embedded archive";
        return Err(Error::new(ErrorKind::InvalidInput, message.to_owned()));
    }
    let placement = Placement { ignore_case: layer.placement.ignore_case, ..Placement::default() };
    let whole = Mounted::new(Arc::clone(&layer.layer), layer.origin.clone(), placement);
    let (kind, why) = match &shallowest_holders(&whole, marker)?[..] {
        [only] => return Ok(Some(only.clone())),
        [] => {
            let why = format!(
                "it has no {} at its top or up to {MAX_DEPTH} folders down",
                quoted(marker)
            );
            (ErrorKind::NotFound, why + &near_miss(&whole, marker)?)
        }
        [first, second, ..] => {
            let [first, second] = [first, second].map(|top| quoted(&name::join(top, marker)));
            let why = format!("it has both {first} and {second}; install each mod on its own");
            (ErrorKind::Ambiguous, why)
        }
    };
    problems.push(layer.origin.error(kind, &format!("was left out, because {why}")));
    Ok(None)
}

/// The end of a message, which points to a file like `mod.toml.txt` if `layer` has one.
fn near_miss(layer: &Mounted, marker: &str) -> Result<String> {
    let folded = name::fold_case(name::base(marker));
    let is_near = |row: &Row| name::fold_case(name::base(&row.name)).starts_with(&folded);
    let near = layer.rows()?.into_iter().find(|row| row.kind == RowKind::File && is_near(row));
    Ok(near.map(|row| format!(", only {}", quoted(&row.name))).unwrap_or_default())
}

/// The folders that hold `marker`, at the least depth at which any does.
fn shallowest_holders(layer: &Mounted, marker: &str) -> Result<Vec<String>> {
    let (mut level, mut holders) = (vec![String::new()], Vec::new());
    for depth in 0..=MAX_DEPTH {
        for folder in &level {
            if let Some(Node::File(_)) = layer.find(Key::new(&name::join(folder, marker)))? {
                holders.push(folder.clone());
            }
        }
        if !holders.is_empty() || depth == MAX_DEPTH {
            break;
        }
        for folder in std::mem::take(&mut level) {
            let rows = layer.layer.children(&folder)?.into_iter();
            level.extend(rows.filter(|row| row.kind == RowKind::Folder).map(|row| row.name));
        }
    }
    Ok(holders)
}
