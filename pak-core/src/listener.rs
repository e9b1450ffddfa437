//! Passing warnings about a folder's files to whoever asked for them.

use std::fmt;

use pak_base::sys::Stat;
use pak_base::walk::{Listed, SuspectFiles, Warning};

type OnWarning<'a> = Box<dyn FnMut(&Warning) + Send + 'a>;

/// The callback of `on_warning`. Without one, no file is examined.
#[derive(Default)]
pub(crate) struct Listener<'a>(Option<OnWarning<'a>>);

impl<'a> Listener<'a> {
    pub fn new(callback: impl FnMut(&Warning) + Send + 'a) -> Self {
        Self(Some(Box::new(callback)))
    }

    pub fn is_listening(&self) -> bool {
        self.0.is_some()
    }

    /// Gives the callback one warning.
    pub fn warn(&mut self, message: String) {
        if let Some(callback) = &mut self.0 {
            callback(&Warning::new(message));
        }
    }

    /// Gives the callback a warning for each kind of suspect file among `sources`.
    pub fn examine(&mut self, sources: &[Listed], stats: &[Stat], keep: &[String]) {
        let Some(callback) = &mut self.0 else { return };
        let mut suspects = SuspectFiles::new(keep);
        for (source, stat) in sources.iter().zip(stats) {
            suspects.examine(source, Some(stat.size));
        }
        suspects.warnings().iter().for_each(callback);
    }
}

impl fmt::Debug for Listener<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Listener").finish_non_exhaustive()
    }
}
