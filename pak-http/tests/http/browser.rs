//! A page with relative URLs, module scripts and wasm, in headless Chromium.
//!
//! Run with `cargo test -p pak-http -- --ignored`. `CHROMIUM` names the browser, if it is not
//! `chromium` on the `PATH`.

use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use axum::Router;
use axum::routing::post;
use pak_http::ServePak;
use test_support::Tree;

use crate::client::{Server, loose};
use crate::compress::gzip;

const PAGE: &str = r#"<!doctype html>
<link rel="stylesheet" href="style.css">
<script type="module" src="main.mjs"></script>
"#;

const MAIN: &str = r#"
import { word } from "./word.js";
const wasm = await WebAssembly.instantiateStreaming(fetch("empty.wasm")).then(() => "wasm", String);
const color = getComputedStyle(document.documentElement).color;
const missing = (await fetch("missing.js")).status;
const address = location.href.slice(location.origin.length);
const logo = Object.assign(new Image(), { src: new URL("logo.svgz", import.meta.url) });
const width = await logo.decode().then(() => logo.width, String);
const body = [address, document.compatMode, word, wasm, color, missing, width].join(" ");
fetch("/report", { method: "POST", body });
"#;

const WORD: &str = "export const word = 'café';";

fn site() -> Tree {
    let tree = Tree::new(&[
        ("index.html", PAGE),
        ("docs/index.html", &PAGE.replace("style.", "../style.").replace("main", "../main")),
        ("main.mjs", MAIN),
        ("style.css", "html { color: rgb(1, 2, 3) }"),
        ("word.js", WORD),
        ("empty.wasm", "\0asm\x01\0\0\0"),
        ("docs/empty.wasm", "\0asm\x01\0\0\0"),
    ]);
    tree.write("word.js.gz", gzip(WORD));
    tree.write("logo.svgz", gzip("<svg xmlns='http://www.w3.org/2000/svg' width='7' height='7'/>"));
    tree
}

/// Opens `target`, and checks that everything loaded and where the browser ended up.
#[track_caller]
fn assert_loads(service: ServePak, target: &str, address: &str) {
    let (sender, reports) = mpsc::channel();
    let report = post(async move |report: String| sender.send(report).unwrap());
    let server = Server::of(
        Router::new().route("/report", report).nest_service("/ui", service.into_router()),
    );

    let profile = Tree::empty();
    let mut browser = chromium(&profile)
        .arg(format!("http://{}{target}", server.address))
        .spawn()
        .expect("cannot start Chromium; install it, or set CHROMIUM to its path");
    let report = reports.recv_timeout(Duration::from_secs(90));
    browser.kill().unwrap();
    browser.wait().unwrap();
    let report = report.expect("the page's script did not run");
    assert_eq!(report, format!("{address} CSS1Compat café wasm rgb(1, 2, 3) 404 7"));
}

fn chromium(profile: &Tree) -> Command {
    let mut command = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    command
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args([
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
        ])
        .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // Chromium will not start as root with its sandbox on.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&profile.path().metadata().unwrap()) == 0 {
        command.arg("--no-sandbox");
    }
    command
}

#[test]
#[ignore = "needs Chromium"]
fn the_bare_mount_point_gains_its_slash() {
    assert_loads(loose(&site()).spa(true), "/ui?a=1#b", "/ui/?a=1#b");
}

#[test]
#[ignore = "needs Chromium"]
fn a_folder_gains_its_slash() {
    assert_loads(loose(&site()), "/ui/docs?a=1#b", "/ui/docs/?a=1#b");
}

#[test]
#[ignore = "needs Chromium"]
fn a_route_of_the_app_gets_the_app() {
    assert_loads(loose(&site()).spa(true), "/ui/settings", "/ui/settings");
}
