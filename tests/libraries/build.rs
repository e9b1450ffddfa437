use std::time::UNIX_EPOCH;
use std::{env, fs};

use sha2::{Digest, Sha256};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=assets");
    let output = env::var("OUT_DIR")? + "/files.rs";
    let mut files = Vec::new();
    for (name, path) in bstpak::Packer::new("assets").exclude(["*.map"]).list(&output)? {
        if path.is_file() {
            let sha256: [u8; 32] = Sha256::digest(fs::read(&path)?).into();
            let modified = path.metadata()?.modified()?.duration_since(UNIX_EPOCH)?.as_secs();
            files.push((name, sha256, modified));
        }
    }
    Ok(fs::write(output, format!("&{files:?}"))?)
}
