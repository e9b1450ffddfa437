//! Makes the manual's examples doctests.

macro_rules! pages {
    ($($module:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../", $path))]
        mod $module {}
    )*};
}

pages! {
    readme: "README.md",
    compression: "docs/compression.md",
    embedding: "docs/embedding.md",
    games: "docs/games.md",
    mounts: "docs/mounts.md",
    packs: "docs/packs.md",
    patches: "docs/patches.md",
    resolving: "docs/resolving.md",
    shipping: "docs/shipping.md",
    tools: "docs/tools.md",
    troubleshooting: "docs/troubleshooting.md",
}
