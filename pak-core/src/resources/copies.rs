//! Which temporary copies exist, so that each is written once.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use super::copy::{Inventory, TempCopy};
use super::private_dir::PrivateDir;
use crate::resolve::Stack;
use pak_base::error::Result;
use pak_base::sys::{Stat, lock};

pub(super) struct Copies {
    /// The folder in which the private folder is created.
    parent: PathBuf,
    /// Only the copies in the private folder keep it alive, so it is deleted with the last one.
    private: Mutex<Weak<PrivateDir>>,
    /// A lock for each name: threads that want the same file wait for one write, and others do not.
    slots: Mutex<HashMap<String, Arc<Mutex<Option<ExistingCopy>>>>>,
}

struct ExistingCopy {
    copy: Arc<TempCopy>,
    inventory: Inventory,
    /// The state of each file just after it was written, which shows whether it has been altered.
    written: Vec<Stat>,
}

impl Copies {
    pub fn new(parent: PathBuf) -> Self {
        Self { parent, private: Mutex::default(), slots: Mutex::default() }
    }

    /// An intact copy of `inventory`, which is what `name` resolves to now.
    pub fn copy_of(
        &self,
        stack: &Stack,
        name: &str,
        inventory: Inventory,
    ) -> Result<Arc<TempCopy>> {
        let slot = Arc::clone(lock(&self.slots).entry(name.to_owned()).or_default());
        let mut slot = lock(&slot);
        if let Some(stored) = slot.as_mut().filter(|old| old.inventory == inventory) {
            stored.copy.write_missing(stack, &inventory, &mut stored.written)?;
            return Ok(Arc::clone(&stored.copy));
        }

        // New contents get a new path, so that guards of the old ones keep what they were given.
        let copy = Arc::new(TempCopy::new(self.private_dir()?));
        let mut written = Vec::new();
        copy.write_missing(stack, &inventory, &mut written)?;
        *slot = Some(ExistingCopy { copy: Arc::clone(&copy), inventory, written });
        Ok(copy)
    }

    pub fn remove_unused(&self) {
        lock(&self.slots).retain(|_, slot| {
            let is_being_requested = Arc::strong_count(slot) > 1;
            is_being_requested
                || lock(slot).as_ref().is_some_and(|stored| Arc::strong_count(&stored.copy) > 1)
        });
    }

    fn private_dir(&self) -> Result<Arc<PrivateDir>> {
        let mut current = lock(&self.private);
        if let Some(private) = current.upgrade() {
            return Ok(private);
        }
        let private = Arc::new(PrivateDir::create(&self.parent)?);
        *current = Arc::downgrade(&private);
        Ok(private)
    }
}
