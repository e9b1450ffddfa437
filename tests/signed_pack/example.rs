use std::error::Error;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use bstpak::{Mount, PakFile};
use minisign_verify::{PublicKey, Signature};

/// Mounts `pack` if `signature` shows that the owner of `public_key` made it.
fn signed_mount(pack: &Path, signature: &Path, public_key: &str) -> Result<Mount, Box<dyn Error>> {
    let (key, signature) = (PublicKey::from_base64(public_key)?, Signature::from_file(signature)?);
    let mut verifier = key.verify_stream(&signature)?;
    let (mut file, mut buffer) = (File::open(pack)?, vec![0; 1 << 16]);
    while let count @ 1.. = file.read(&mut buffer)? {
        verifier.update(&buffer[..count]);
    }
    verifier.finalize()?;
    // Mount the file that was checked. By now its path could lead to another.
    Ok(Mount::pack(PakFile::from_file(file, pack)?))
}
