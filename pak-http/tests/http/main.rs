//! The service under real axum on loopback.

mod browser;
mod caching;
mod client;
mod codings;
mod files;
mod folders;
mod layers;
mod paths;
mod ranges;
mod streaming;
