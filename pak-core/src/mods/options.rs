//! The options that this feature adds to a mount.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};

use pak_base::error::{Error, Result};

use super::removals;
use crate::layer::Mounted;
use crate::mount::{Extension, Mount, MountOptions};

/// Gives the inner folder in which a layer's files start, or else adds a problem that says why
/// there is none. It is a closure so that only a program that calls `marker` links the search.
pub(super) type FindTop = dyn Fn(&Mounted, &mut Vec<Error>) -> Result<Option<String>> + Send + Sync;

/// The function that was given to [`Mount::arrange`].
pub(super) type Arrange = dyn FnMut(&mut Vec<String>) + Send;

#[derive(Clone, Default)]
pub(super) struct ModOptions {
    pub removals: bool,
    pub marker: Option<Arc<AssertUnwindSafe<Box<FindTop>>>>,
    pub can_be_arranged: bool,
    pub arrange: Option<Arc<Mutex<Box<Arrange>>>>,
}

impl ModOptions {
    pub fn of(options: &MountOptions) -> Self {
        let extension = options.extension.as_deref().map(|it| it as &dyn Any);
        extension.and_then(|it| it.downcast_ref()).cloned().unwrap_or_default()
    }
}

impl Mount {
    pub(super) fn with_mod_options(mut self, change: impl FnOnce(&mut ModOptions)) -> Self {
        let options = self.options_mut();
        let mut own = ModOptions::of(options);
        change(&mut own);
        options.extension = Some(Arc::new(own));
        self
    }
}

impl Extension for ModOptions {
    fn adjust(&self, mut layer: Mounted, problems: &mut Vec<Error>) -> Result<Option<Mounted>> {
        if let Some(find_top) = &self.marker {
            let Some(top) = find_top.0(&layer, problems)? else { return Ok(None) };
            layer.placement = layer.placement.inside(&top);
        }
        if self.removals {
            layer.removals = removals::of(&layer)?;
        }
        Ok(Some(layer))
    }
}
