//! Writing archives.

mod baseline;
mod plan;
mod store;
mod writer;

pub use plan::{Plan, PlanError, Settings, add_file, check_align};
pub use store::Store;
pub use writer::Writer;
