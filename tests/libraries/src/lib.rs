//! Each library is used as its own documentation says, with our type in place of the peer's.

/// Makes the examples of these pages doctests. They need crates that the main workspace lacks.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../docs/adapters.md")]
    mod adapters {}
    #[doc = include_str!("../../../docs/migrating.md")]
    mod migrating {}
    #[doc = include_str!("../../../docs/testing.md")]
    mod testing {}
}

#[cfg(doctest)]
mod does_not_compile;
#[cfg(test)]
mod tests;
