//! Without `std` there is no resolver. These stand in for what generated code names in `reader.rs`.

/// Reads nothing.
#[derive(Debug)]
pub struct Reader;

impl Reader {
    /// The only one.
    pub const LAYERED: Self = Self;
}

/// Holds nothing.
#[derive(Debug, Default)]
pub struct Cache;

impl Cache {
    /// The only one.
    pub const fn new() -> Self {
        Self
    }
}
