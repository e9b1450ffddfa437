//! Prints what was compiled in.

static ASSETS: bstpak::EmbeddedPak = bstpak::include_pak!("$ASSETS");

fn main() {
    let files = ASSETS.pak().files();
    let lines = files.map(|file| format!("{}={}", file.name(), file.bytes().escape_ascii()));
    print!("{}", lines.collect::<Vec<_>>().join(" "));
}
