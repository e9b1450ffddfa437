//! Each library is used as its own documentation says, with our type in place of the peer's.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/adapters.md")]
struct Manual;

#[cfg(test)]
mod tests;
