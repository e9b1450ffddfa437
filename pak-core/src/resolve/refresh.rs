//! Making a resolver's layers again, and handing them to everything that shares them.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError, RwLock, Weak};

use pak_base::error::Result;
use pak_base::{name, sys};

use super::{Resolver, ResolverBuilder, Stack, View};
use crate::mount::OpenArchive;

/// What a resolver shares with its subtrees. Its lock admits one refresh at a time, or a slow one
/// could replace a newer one's layers with older ones.
pub(super) struct Family {
    recipe: ResolverBuilder,
    archives: Vec<OpenArchive>,
    whole: Arc<Stack>,
    views: Vec<Weak<View>>,
    /// Each is told of every refresh, until it returns `false`.
    listeners: Vec<Box<dyn Fn() -> bool + Send>>,
}

impl Resolver {
    pub(super) fn new(recipe: ResolverBuilder) -> Result<Self> {
        let (whole, archives) = recipe.assemble(&[])?;
        let (whole, views, listeners) = (Arc::new(whole), Vec::new(), Vec::new());
        let family = Family { recipe, archives, whole, views, listeners };
        Ok(Self::view_of(Arc::new(Mutex::new(family)), String::new()))
    }

    /// A resolver for one folder of this one, in which names are relative to that folder. It is an
    /// error if there is no such folder.
    ///
    /// The two share their layers and any [`refresh`](Self::refresh). Making one takes time in
    /// proportion to the names in them, so keep it.
    pub fn subtree(&self, folder: &str) -> Result<Self> {
        let folder = name::normalize(folder)?;
        self.detached_stack().require_folder(&folder)?;
        Ok(Self::view_of(Arc::clone(&self.0.family), name::join(&self.0.folder, &folder)))
    }

    /// Looks for packs and mods again, reopens those that have changed, and retakes snapshots.
    ///
    /// After an error the layers are as they were. Open readers keep what they were reading. Only
    /// an archive that has been replaced by another file is open twice meanwhile.
    pub fn refresh(&self) -> Result<()> {
        self.refresh_quietly()?;
        sys::lock(&self.0.family).listeners.retain(|listener| listener());
        Ok(())
    }

    /// The same without telling the listeners, for those that would hear themselves.
    pub(crate) fn refresh_quietly(&self) -> Result<()> {
        let mut family = sys::lock(&self.0.family);
        let (whole, archives) = family.recipe.assemble(&family.archives)?;
        (family.whole, family.archives) = (Arc::new(whole), archives);
        for view in family.views.iter().filter_map(Weak::upgrade) {
            let stack = family.stack_of(&view.folder);
            *view.stack.write().unwrap_or_else(PoisonError::into_inner) = stack;
            view.generation.fetch_add(1, Ordering::Release);
        }
        Ok(())
    }

    #[cfg(feature = "watch")]
    pub(crate) fn on_refresh(&self, listener: impl Fn() -> bool + Send + 'static) {
        sys::lock(&self.0.family).listeners.push(Box::new(listener));
    }

    /// The paths from which the layers are made.
    #[cfg(feature = "watch")]
    pub(crate) fn inputs(&self) -> Vec<crate::mount::Watched> {
        let family = sys::lock(&self.0.family);
        family.recipe.mounts().filter_map(|mount| Some(mount.input.clone()?.decided())).collect()
    }

    fn view_of(shared: Arc<Mutex<Family>>, folder: String) -> Self {
        let mut family = sys::lock(&shared);
        let stack = RwLock::new(family.stack_of(&folder));
        let view =
            Arc::new(View { stack, generation: 0.into(), folder, family: Arc::clone(&shared) });
        family.views.retain(|view| view.strong_count() > 0);
        family.views.push(Arc::downgrade(&view));
        Self(view)
    }
}

impl Family {
    fn stack_of(&self, folder: &str) -> Arc<Stack> {
        if folder.is_empty() {
            Arc::clone(&self.whole)
        } else {
            Arc::new(self.whole.within(folder))
        }
    }
}
