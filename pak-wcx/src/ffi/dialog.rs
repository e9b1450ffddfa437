//! Calls from the plugin to the user: the progress bar, and a message box.

use std::ffi::{CString, c_int};
use std::ops::ControlFlow;
use std::sync::Mutex;

use super::records::{MessageBox, ProgressCallback};
use super::{lock, system, wide};

/// `MB_ICONERROR`.
pub(super) const ERROR_ICON: c_int = 0x10;

pub(super) static MESSAGE_BOX: Mutex<Option<MessageBox>> = Mutex::new(None);

/// Shows `text`, and waits until the user has read it.
pub(super) fn alert(text: &str) {
    let caption = c"BSTPAK";
    let message_box = *lock(&MESSAGE_BOX);
    match message_box.zip(CString::new(text).ok()) {
        // SAFETY: The host gave this function. Both strings are terminated, and outlive the call.
        Some((show, text)) => _ = unsafe { show(text.as_ptr(), caption.as_ptr(), ERROR_ICON) },
        None => system::alert(&caption.to_string_lossy(), text),
    }
}

/// Moves the progress bar on by `bytes`, and asks whether to go on.
pub(super) fn report(
    callback: Option<ProgressCallback>,
    name: &str,
    mut bytes: u64,
) -> ControlFlow<()> {
    let Some(callback) = callback else { return ControlFlow::Continue(()) };
    let mut name: Vec<u16> = wide::from_name(name).chain([0]).collect();
    loop {
        // A count that wrapped round to a negative one would be taken for a percentage.
        let step = c_int::try_from(bytes).unwrap_or(c_int::MAX);
        // SAFETY: The host gave this function. The name is terminated, and outlives the call.
        if unsafe { callback(name.as_mut_ptr(), step) } == 0 {
            return ControlFlow::Break(());
        }
        bytes -= step as u64;
        if bytes == 0 {
            return ControlFlow::Continue(());
        }
    }
}
