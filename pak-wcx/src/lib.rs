//! A packer plugin (WCX) through which Total Commander and Double Commander treat a BSTPAK archive
//! as a folder. `docs/plugin.md` tells how to install it.
//!
//! The file manager that loads the plugin is called the host. The crate has no Rust API.
//! `ffi` holds the exported functions and all unsafe code; it turns the
//! host's pointers into Rust values and hands them to `browse` and `edit`.

#[cfg(panic = "abort")]
compile_error!("with `panic = \"abort\"`, a panic in the plugin would end the file manager");

mod browse;
mod edit;
mod failure;
#[allow(unsafe_code)]
mod ffi;
mod listing;
mod progress;
