//! Everything that writes a pack: [`Packer`] makes one from a folder, [`Editor`] changes one, and
//! [`Fuser`] attaches one to a program.
//!
//! Each takes the pack's lock (`pack_lock.rs`). It then writes a whole new file and renames that
//! into place (`replace.rs`), unless it is an editor that can append (`commit.rs`).

mod commit;
mod durable;
mod editor;
mod entries;
mod fuser;
mod pack_lock;
mod packer;
mod replace;
mod rows;
#[cfg(test)]
mod tests;

pub use self::editor::Editor;
pub use self::fuser::{Fuser, Warning};
pub use self::packer::Packer;
