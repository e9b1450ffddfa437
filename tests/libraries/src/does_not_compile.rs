//! The rows of "What does not compile" in docs/migrating.md that are about the macro's arguments.
//! Each has what rust-embed accepts and the remedy, and then what `include_pak!` refuses.

/// ```
/// #[derive(rust_embed::Embed)]
/// #[folder = "assets"]
/// #[include = "*.html"]
/// #[include = "*.png"]
/// struct Theirs;
/// let ours = bstpak::include_pak!("assets", include = ["*.html", "*.png"]);
/// assert_eq!(ours.names().count(), Theirs::iter().count());
/// ```
/// ```compile_fail
/// let ours = bstpak::include_pak!("assets", include = ["*.html"], include = ["*.png"]);
/// ```
/// ```compile_fail
/// let ours = bstpak::include_pak!("assets", include = "*.html");
/// ```
mod an_option_given_twice_or_outside_a_list {}

/// ```
/// #[derive(rust_embed::Embed)]
/// #[folder = "${NOT_SET_ANYWHERE:-assets}"]
/// struct Theirs;
/// assert!(Theirs::get("a.txt").is_some());
/// ```
/// ```compile_fail
/// let ours = bstpak::include_pak!("${NOT_SET_ANYWHERE:-assets}");
/// ```
mod a_default_for_a_variable {}

/// Cargo sets `CARGO_PKG_HOMEPAGE` to the empty string for this package.
/// ```
/// #[derive(rust_embed::Embed)]
/// #[folder = "assets${CARGO_PKG_HOMEPAGE}"]
/// struct Theirs;
/// assert!(Theirs::get("a.txt").is_some());
/// let ours = bstpak::include_pak!("assets${CARGO_PKG_HOMEPAGE}", optional = true);
/// assert_eq!(ours.names().count(), 0);
/// ```
/// ```compile_fail
/// let ours = bstpak::include_pak!("assets${CARGO_PKG_HOMEPAGE}");
/// ```
mod an_empty_variable {}

/// ```
/// #[derive(rust_embed::Embed)]
/// #[folder = "paths/us$"]
/// struct Theirs;
/// assert!(bstpak::include_pak!("paths/us$$").names().eq(Theirs::iter()));
/// ```
/// ```compile_fail
/// let ours = bstpak::include_pak!("paths/us$");
/// ```
mod a_literal_dollar {}

/// ```compile_fail
/// let ours = bstpak::include_pak!("~");
/// ```
mod a_tilde {}
