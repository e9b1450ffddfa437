//! Writing archives.

mod baseline;
mod packer;
mod plan;
mod store;
mod writer;

pub use packer::Packer;
pub use plan::{Plan, PlanError, Settings, check_align};
#[cfg(feature = "edit")]
pub(crate) use {packer::owned, plan::add_file, store::Store, writer::Writer};
