use test_support::{Tree, assert_mentions};

use super::*;
use crate::write::{Plan, Settings};

const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";

fn pem(label: &str) -> String {
    format!("-----BEGIN {label}-----\n{}\nAA==\n-----END {label}-----\n", "Ab+/".repeat(16))
}

/// Packs `assets`, as far as the check.
fn check(home: &Tree, settings: &Settings) -> Result<()> {
    let plan = Plan::new(home.join("assets"), settings).map_err(|failure| failure.error)?;
    plan.refuse_suspects(&plan.stat()?, settings)
}

fn home_with(name: &str, contents: &[u8]) -> Tree {
    let home = Tree::new(&[("shared/LICENSE", "text")]);
    home.write(&format!("assets/{name}"), contents);
    home
}

#[test]
fn a_suspect_is_an_error_unless_it_is_kept_or_excluded() {
    let key = pem("PRIVATE KEY");
    let utf16: Vec<_> =
        format!("\u{feff}{key}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let encrypted = pem("RSA PRIVATE KEY").replacen(
        '\n',
        "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n",
        1,
    );
    let cases: Vec<(&str, Vec<u8>, Kind)> = vec![
        (".env", "".into(), Kind::Secrets),
        (".ENV", "".into(), Kind::Secrets),
        (".env/token", "".into(), Kind::Secrets),
        (".env.production", "A=1".into(), Kind::Secrets),
        ("web/.env.production.local", "".into(), Kind::Secrets),
        (".envrc", "".into(), Kind::Secrets),
        ("prod.env", b"A=caf\xe9".into(), Kind::Secrets),
        ("id_ed25519", "".into(), Kind::Secrets),
        ("tls.PEM", (pem("CERTIFICATE").repeat(200) + &key).into(), Kind::PrivateKey),
        ("short.pem", "-----BEGIN PRIVATE KEY-----\nAAAA\n".into(), Kind::PrivateKey),
        ("windows.pem", key.replace('\n', "\r\n").into(), Kind::PrivateKey),
        ("powershell.txt", utf16, Kind::PrivateKey),
        ("encrypted.key", encrypted.into(), Kind::PrivateKey),
        ("deploy", pem("OPENSSH PRIVATE KEY").into(), Kind::PrivateKey),
        ("me.asc", pem("PGP PRIVATE KEY BLOCK").into(), Kind::PrivateKey),
        ("me.ppk", "PuTTY-User-Key-File-3: ssh-rsa".into(), Kind::PrivateKey),
        ("account.json", format!("{{\"key\": {key:?}}}").into(), Kind::PrivateKey),
        ("one-line.yml", key.replace('\n', " ").into(), Kind::PrivateKey),
        ("key.der", b"\x30\x2e\x02\x01\x00\x30\x05".into(), Kind::PrivateKey),
        (
            "me.p12",
            b"\x30\x80\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01\x02".into(),
            Kind::PrivateKey,
        ),
        ("wall.png", POINTER.into(), Kind::LfsPointer),
        ("LICENSE", "../shared/LICENSE".into(), Kind::TextLink),
        ("deep/shared.png", "../../shared".into(), Kind::TextLink),
    ];
    for (name, contents, kind) in cases {
        let home = home_with(name, &contents);
        let error = check(&home, &Settings::default()).expect_err(name);
        assert_mentions(error, &[kind.explanation(), "`exclude`", "`keep`"]);
        check(&home, &Settings { keep: vec![name.into()], ..Settings::default() }).unwrap();
        check(&home, &Settings { exclude: vec![name.into()], ..Settings::default() }).unwrap();
        let as_fixture = check(&home, &Settings { fixtures: true, ..Settings::default() });
        assert_eq!(as_fixture.is_ok(), matches!(kind, Kind::Secrets | Kind::PrivateKey), "{name}");
    }
}

#[test]
fn what_only_resembles_a_suspect_is_packed() {
    let (begin, end) = ("-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----");
    let cases: Vec<(&str, Vec<u8>)> = vec![
        (".env.example", "A=1".into()),
        (".env.local.Sample", "A=1".into()),
        ("example.env", "A=1".into()),
        (".environment", "A=1".into()),
        (".env.d/readme", "".into()),
        ("studio.env", b"\x86\x16\x87\x96\xf6\xd6\x96\x36{}\0".into()),
        ("id_rsa.pub", "ssh-rsa AAAA".into()),
        ("public.pem", pem("PUBLIC KEY").into()),
        ("chain.pem", pem("CERTIFICATE").into()),
        ("certificate.der", b"\x30\x82\x01\x00\x30\x82\x00\x10".into()),
        ("trusted.p12", b"\x30\x80\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01\x03".into()),
        ("sparks.pfx", "[EFFECT]".into()),
        ("parser.py", format!("if line == '{begin}':\n    read_until('{end}')\n").into()),
        ("en.json", format!("{{\"hint\": \"It starts with {begin} and ends with {end}\"}}").into()),
        ("config.yml", format!("key: |\n  {begin}\n  ...\n  {end}\n").into()),
        ("lfs.txt", format!("A pointer looks like this:\n{POINTER}").into()),
        ("missing", "../shared/nothing".into()),
        ("line", "../shared/LICENSE\n".into()),
        ("base-url", "../".into()),
    ];
    for (name, contents) in cases {
        check(&home_with(name, &contents), &Settings::default()).expect(name);
    }
}

#[test]
fn one_error_names_every_suspect_with_its_cure() {
    let home = home_with("LICENSE", b"../shared/LICENSE");
    for name in [".env", ".env.production", "py/.env/bin/a", "py/.env/bin/b"] {
        home.write(&format!("assets/{name}"), "");
    }
    home.write("assets/tls.pem", pem("EC PRIVATE KEY"));
    home.write("assets/wall.png", POINTER);
    let error = check(&home, &Settings::default()).unwrap_err().to_string();
    let expected: [&[&str]; 8] = [
        &["6 files"],
        &[".env`", "secrets"],
        &[".env.production`", "secrets"],
        &["LICENSE`", "core.symlinks"],
        &["py", ".env`"],
        &["tls.pem`", "private key"],
        &["wall.png`", "git lfs pull"],
        &["`exclude`", "`keep`"],
    ];
    assert_eq!(error.lines().count(), expected.len(), "{error}");
    error.lines().zip(expected).for_each(|(line, parts)| assert_mentions(line, parts));
}

#[test]
fn a_file_that_could_become_an_error_is_examined_again() {
    for (contents, is_doubtful) in [(POINTER, true), ("../not/yet", true), ("plain", false)] {
        let home = home_with("a", contents.as_bytes());
        let mut suspects = SuspectFiles::new(&["a".into()], false);
        let source = Listed::file("a".into(), home.join("assets/a"));
        assert_eq!(suspects.examine(&source, Some(contents.len() as u64)), is_doubtful);
        suspects.check().unwrap();
    }
}

#[test]
fn a_folder_that_is_a_link_written_as_text_gets_the_cure_for_that() {
    let links = [("app/up", "../shared"), ("app/unbuilt", "../dist"), ("beside", "shared")];
    let home = Tree::new(&links);
    home.write("shared/icons/a", "");
    let error = |name| Plan::new(home.join(name), &Settings::default()).unwrap_err().error;
    for name in ["app/up", "app/up/icons", "app/unbuilt", "beside"] {
        assert_mentions(error(name), &["core.symlinks"]);
    }
    assert_mentions(error("shared/icons/a"), &["is a file"]);
}
