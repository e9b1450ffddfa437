//! Writing archives.

mod packer;
mod plan;
mod store;
mod writer;

pub use packer::Packer;
pub use plan::{Plan, PlanError, Settings, check_align};
