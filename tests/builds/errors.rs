//! One mistake gives one error, at the user's own token.

use test_support::assert_mentions;

use crate::project::Project;

/// A call, with `^` before the token at fault, and what the message must say.
const MISTAKES: &[(&str, &str)] = &[
    ("^include_pak!()", "expected the folder as a string literal"),
    ("include_pak!(^assets)", "expected the folder as a string literal"),
    (r#"include_pak!(^concat!("a"))"#, "$OUT_DIR/web"),
    (r#"include_pak!(^"")"#, "the path is empty"),
    (r#"include_pak!(^"asets")"#, "asets` does not exist; did you mean `assets`?"),
    (r#"include_pak!(^"nowhere")"#, r#"exist; if another tool builds it, `optional = "debug"`"#),
    (r#"include_pak!(^"nowhere", debug = "loose")"#, "`optional = true`"),
    (r#"include_pak!(^"Cargo.toml")"#, "Cargo.toml` is a file"),
    (r#"include_pak!(^"$UNSET_FOR_SURE/a")"#, "`UNSET_FOR_SURE` is not set"),
    (r#"include_pak!(^"$OUT_DIR")"#, "build.rs"),
    (r#"include_pak!(^"${OPEN")"#, "not closed"),
    (r#"include_pak!(^"a$")"#, "write `$$`"),
    (r#"include_pak!(^"secret")"#, ".env` usually holds secrets"),
    (r#"include_pak!("assets" ^align = 4)"#, "expected `,`"),
    (r#"include_pak!("assets", ^"more")"#, "expected an option"),
    (r#"include_pak!("assets", ^exlcude = [])"#, "did you mean `exclude`?"),
    (r#"include_pak!("assets", ^minify = true)"#, "the options are `include`"),
    (r#"include_pak!("assets", compress = ^true)"#, r#""deflate" or "zstd""#),
    (r#"include_pak!("assets", compress = ^"gzip")"#, "`gzip` is not a codec"),
    (r#"include_pak!("assets", compress = ^"zstd")"#, r#"add `features = ["zstd"]`"#),
    (r#"include_pak!("assets", level = ^9)"#, "without `compress`"),
    (r#"include_pak!("assets", ^store = ["a"])"#, "without `compress`"),
    (r#"include_pak!("assets", ^optional)"#, "needs a value"),
    (r#"include_pak!("assets", optional = ^"release")"#, r#""debug", `true` or `false`"#),
    (r#"include_pak!("assets", mtime = true, ^mtime = true)"#, "given twice"),
    (r#"include_pak!("assets", mtime = ^1)"#, "`true` or `false`"),
    (r#"include_pak!("assets", align = ^3)"#, "power of two"),
    (r#"include_pak!("assets", align = ^8192)"#, "4096"),
    (r#"include_pak!("assets", align = ^99999999999999999999999)"#, "4096"),
    (r#"include_pak!("assets", debug = ^"lose")"#, r#""overlay", "loose" or "embedded""#),
    (r#"include_pak!("assets", track = ^"all")"#, r#""folder" or "files""#),
    (r#"include_pak!("assets", prefix = ^"../a")"#, "holds `..`"),
    (r#"include_pak!("assets", exclude = ^"*.map")"#, "a list of patterns"),
    (r#"include_pak!("assets", exclude = ["a", ^7])"#, "a pattern as a string literal"),
    (r#"include_pak!("assets", exclude = [^"*.{a,b}"])"#, "write two patterns"),
    (r#"include_pak!("assets", include = ^[])"#, "matches nothing"),
    (r#"include_pak!("assets", include = ["a", ^"*.png"])"#, "pattern `*.png`"),
    (r#"asset!(GOOD, ^"b")"#, "there is no file `b` in `GOOD`"),
    (r#"asset!(GOOD, ^"A")"#, "there is no file `A`"),
    (r#"asset!(GOOD, ^"sub")"#, "there is no file `sub`"),
    (r#"asset!(GOOD, ^"{}")"#, "there is no file `{}`"),
    (r#"asset!(GOOD, ^"../a")"#, "holds `..`"),
    ("asset!(GOOD, ^name)", "string literal"),
    (r#"asset!(GOOD, "a", ^"a")"#, "one name"),
    (r#"asset!(^"a")"#, "expected an archive and a name"),
    (r#"include_pak!("assets", ^cases = ["a"])"#, "unknown option `cases`"),
    (r#"test_each!(^"assets")"#, "expected a function's name and a folder"),
    (r#"test_each!(f, ^"asets")"#, "did you mean `assets`?"),
    (r#"test_each!(f, ^"assets", exclude = ["*"])"#, "so there is no test"),
    (r#"test_each!(f, "assets", ^case = ["a"])"#, "did you mean `cases`?"),
    (r#"test_each!(f, "assets", cases = ^[])"#, "an empty `cases` matches nothing"),
    (r#"test_each!(f, "assets", cases = ["a", ^"*.in"])"#, "`*.in` matches no file in `assets`"),
    (r#"test_each!(f, "assets", folders = [^"/a"])"#, "`/a` matches no folder in `assets`"),
    (r#"test_each!(f, "assets", cases = ["a"], ^folders = ["*"])"#, "keep `cases` or `folders`"),
    (r#"test_each!(f, "assets", cases = ["a"], ignore = [^"c"])"#, "`c` matches no case"),
    (r#"test_each!(f, "assets", folders = ["*"], fails = [^"c"])"#, "`c` matches no case"),
    (r#"test_each!(#[ignore] ^async f, "assets")"#, "needs a runtime"),
    (r#"test_each!(^absent, "assets")"#, "expected function"),
    (r#"test_each!(^main, "assets")"#, "takes 0 arguments"),
];

#[test]
fn each_mistake_gives_one_error_at_its_token() {
    let project = Project::new("");
    project.write("secret/.env", "");
    project.write("assets/sub/c", "");
    let mut lines = vec![
        r#"use bstpak::*; static GOOD: EmbeddedPak = include_pak!("assets"); fn main() {}"#
            .to_owned(),
    ];
    for (number, (call, _)) in MISTAKES.iter().enumerate() {
        // Using the result shows that no second error follows from the first.
        lines.push(if call.contains("include_pak!") {
            format!(
                r#"static A{number}: EmbeddedPak = {call}; const _: &str = asset!(A{number}, "x");"#
            )
        } else if call.contains("test_each!") {
            format!("mod m{number} {{ use super::*; {call}; }}")
        } else {
            format!("fn f{number}() -> &'static str {{ {call} }}")
        });
    }
    project.write("src/main.rs", lines.join("\n").replace('^', ""));

    let log = project.failure("check --tests --message-format short").replace('\\', "/");
    assert_mentions(&log, &[&format!("due to {} previous errors", MISTAKES.len())]);
    for (number, (call, message)) in MISTAKES.iter().enumerate() {
        let place = format!(
            "src/main.rs:{}:{}: error",
            number + 2,
            lines[number + 1].find('^').unwrap() + 1
        );
        let error = log.lines().find(|line| line.starts_with(&place));
        assert_mentions(
            error.unwrap_or_else(|| panic!("{call} has no {place}:\n{log}")),
            &[message],
        );
    }
}
