//! The macros under real Cargo, on scratch crates outside the checkout.

mod checksums;
mod compression;
mod contents;
mod copies;
mod errors;
mod limits;
mod linking;
#[cfg(unix)]
mod make;
mod modes;
#[cfg(unix)]
mod permissions;
mod project;
mod reading;
mod rebuilds;
mod sccache;
mod setups;
mod target_folder;
mod test_each;
mod tools;
mod unsplit;
mod warnings;
mod without_cargo;
