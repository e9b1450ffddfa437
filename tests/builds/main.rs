//! The macros under real Cargo, on scratch crates outside the checkout.

mod errors;
mod linking;
mod modes;
#[cfg(unix)]
mod permissions;
mod project;
mod rebuilds;
mod setups;
