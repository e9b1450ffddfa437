//! Stands in for the compressor when no codec is available, so that it is not compiled for nothing.

use super::{Compression, Job, Memo, Writer};
use crate::error::Result;
use crate::format::Extent;
use crate::progress::Meter;

/// Has no jobs, since there can be no [`Compression`] to give it any.
pub struct Compressor;

impl Compressor {
    /// Does nothing.
    pub fn new(_: &Compression, _: Vec<Option<Job<'_>>>, _: Option<&dyn Memo>) -> Self {
        Self
    }

    /// Always `None`.
    pub fn add(
        &mut self,
        _: usize,
        _: &mut Writer<'_>,
        _: &mut Meter<'_>,
    ) -> Result<Option<Extent>> {
        Ok(None)
    }
}
