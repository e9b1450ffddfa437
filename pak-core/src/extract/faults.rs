//! The points at which tests kill an extraction, fill the disk, or act as the user.

use std::io;

/// Comes before each write, rename and removal. Outside tests it does nothing.
pub(super) fn point() -> io::Result<()> {
    #[cfg(test)]
    HOOK.with_borrow_mut(|hook| hook.as_mut().map_or(Ok(()), |hook| hook()))?;
    Ok(())
}

#[cfg(test)]
type Hook = Box<dyn FnMut() -> io::Result<()>>;

#[cfg(test)]
thread_local! {
    /// What [`point`] calls on this thread.
    pub(super) static HOOK: std::cell::RefCell<Option<Hook>> = const { std::cell::RefCell::new(None) };
}
