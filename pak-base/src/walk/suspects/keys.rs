//! Recognising private keys.

/// The length of a full line of PEM.
const LINE: usize = 64;

/// PEM, OpenSSH, OpenPGP and PuTTY keys, also inside JSON, as cloud providers hand them out.
pub(super) fn is_in_text(text: &str) -> bool {
    // Searching for one rare letter is the only fast search in an unoptimised macro.
    text.starts_with("PuTTY-User-Key-File-")
        || text.match_indices('V').any(|(at, _)| after_header(text, at).is_some_and(is_key_body))
}

/// What follows a line such as `-----BEGIN RSA PRIVATE KEY-----`, if its `V` is at `at`.
fn after_header(text: &str, at: usize) -> Option<&str> {
    let (before, after) = text.split_at(at);
    let before = before.strip_suffix("PRI")?;
    let dashes = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == ' ');
    let is_header = dashes.ends_with("-----") && before[dashes.len()..].starts_with("BEGIN ");
    let ends = ["VATE KEY-----", "VATE KEY BLOCK-----"];
    ends.iter().find_map(|end| after.strip_prefix(end)).filter(|_| is_header)
}

/// Whether Base64 follows a header. Code and manuals quote a header with none after it.
fn is_key_body(rest: &str) -> bool {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=');
    let body = rest.split("-----").next().unwrap_or_default();
    let body = body.replace("\\r", "").replace("\\n", "\n").replace("\\/", "/");
    let is_all_base64 = body.lines().all(|line| line.trim().chars().all(is_base64));
    // Quotes, or fields such as `Proc-Type:`, may come before the first full line.
    let mut first_words = body.split(|c| !is_base64(c)).filter(|word| !word.is_empty()).take(32);
    (is_all_base64 && body.trim().len() >= 3) || first_words.any(|word| word.len() >= LINE)
}

/// Keys in DER, bare or in a PKCS #12 bundle. Certificates and other things share the extensions.
pub(super) fn is_in_binary(extension: &str, bytes: &[u8]) -> bool {
    /// The object identifier of the bags of PKCS #12. Bags 1 and 2 hold keys.
    const BAG: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01";

    let ([0x30, 0x82, _, _, fields @ ..] | [0x30, 0x81, _, fields @ ..] | [0x30, _, fields @ ..]) =
        bytes
    else {
        return false;
    };
    match extension {
        "p12" | "pfx" => {
            fields.windows(BAG.len() + 1).any(|id| matches!(id.strip_prefix(BAG), Some([1 | 2])))
        }
        // Only a private key starts with a version number of 0 or 1.
        "der" | "key" | "p8" | "pk8" => matches!(fields, [0x02, 0x01, 0 | 1, ..]),
        _ => false,
    }
}
