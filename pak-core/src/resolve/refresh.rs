//! Loading a resolver's mounts again, and handing the new layers to all its clones and subtrees.

use std::sync::{Arc, Mutex, PoisonError, RwLock, Weak};

use pak_base::error::Result;
use pak_base::{name, sys};

use super::{Resolver, ResolverBuilder, Stack};
use crate::mount::{Input, Reusable};

/// What a resolver and its clones point to. Each subtree has a view of its own.
pub(super) struct View {
    /// The folder that it shows, which is empty unless it is a subtree.
    folder: String,
    stack: RwLock<Arc<Stack>>,
    /// The lock admits one refresh at a time, so that a slow one cannot undo a later one.
    shared: Arc<Mutex<Shared>>,
}

/// What a resolver shares with its subtrees.
struct Shared {
    builder: ResolverBuilder,
    reusable: Reusable,
    /// The stack of the top folder.
    whole: Arc<Stack>,
    views: Vec<Weak<View>>,
    /// Each is called after every refresh, until it returns `false`.
    listeners: Vec<Box<dyn Fn() -> bool + Send>>,
}

impl Resolver {
    pub(super) fn new(builder: ResolverBuilder) -> Result<Self> {
        let (whole, reusable) = builder.load(&None)?;
        let (whole, views, listeners) = (Arc::new(whole), Vec::new(), Vec::new());
        let shared = Shared { builder, reusable, whole: Arc::clone(&whole), views, listeners };
        let shared = Arc::new(Mutex::new(shared));
        Ok(sys::lock(&shared).add_view(&shared, String::new(), whole))
    }

    /// A resolver for one folder of this one, in which names are relative to that folder. It is an
    /// error if there is no such folder.
    ///
    /// The two share their layers and any [`refresh`](Self::refresh). Making a subtree indexes the
    /// names in it, so keep it rather than making it for each lookup.
    pub fn subtree(&self, folder: &str) -> Result<Self> {
        let folder = name::normalize(folder)?;
        self.stack().require_folder(&folder)?;
        let folder = name::join(&self.0.folder, &folder);
        let mut shared = sys::lock(&self.0.shared);
        let stack = shared.stack_of(&folder);
        Ok(shared.add_view(&self.0.shared, folder, stack))
    }

    /// Loads every mount again: lists folders of mounts anew, reopens the archives that have changed, and
    /// takes new snapshots.
    ///
    /// After an error the layers are as they were. Open readers keep the file that they were
    /// reading.
    pub fn refresh(&self) -> Result<()> {
        self.reload()?;
        sys::lock(&self.0.shared).listeners.retain(|listener| listener());
        Ok(())
    }

    /// Refreshes without calling the listeners. A watcher uses this, or it would wake itself.
    pub(crate) fn reload(&self) -> Result<()> {
        let mut shared = sys::lock(&self.0.shared);
        let (whole, reusable) = shared.builder.load(&shared.reusable)?;
        (shared.whole, shared.reusable) = (Arc::new(whole), reusable);
        for view in shared.views.iter().filter_map(Weak::upgrade) {
            let stack = shared.stack_of(&view.folder);
            *view.stack.write().unwrap_or_else(PoisonError::into_inner) = stack;
        }
        Ok(())
    }

    /// The layers as they are now. The lock is let go at once, because a slow read that held it
    /// would hold up a refresh, and through that every other reader.
    pub(crate) fn stack(&self) -> Arc<Stack> {
        Arc::clone(&self.0.stack.read().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn on_refresh(&self, listener: impl Fn() -> bool + Send + 'static) {
        sys::lock(&self.0.shared).listeners.push(Box::new(listener));
    }

    /// The paths from which the layers are made.
    pub(crate) fn inputs(&self) -> Vec<Input> {
        let shared = sys::lock(&self.0.shared);
        shared
            .builder
            .mounts
            .iter()
            .filter_map(|mount| Some(mount.input()?.as_it_is_now()))
            .collect()
    }
}

impl Shared {
    /// Makes a resolver that shows `folder`. `handle` is the mutex that `self` is in.
    fn add_view(
        &mut self,
        handle: &Arc<Mutex<Self>>,
        folder: String,
        stack: Arc<Stack>,
    ) -> Resolver {
        let (stack, shared) = (RwLock::new(stack), Arc::clone(handle));
        let view = Arc::new(View { folder, stack, shared });
        self.views.retain(|view| view.strong_count() > 0);
        self.views.push(Arc::downgrade(&view));
        Resolver(view)
    }

    fn stack_of(&self, folder: &str) -> Arc<Stack> {
        if folder.is_empty() {
            Arc::clone(&self.whole)
        } else {
            Arc::new(self.whole.within(folder))
        }
    }
}
