//! The site in headless Chromium. `CHROMIUM` names the browser, if it is not `chromium`.

use std::net::SocketAddr;
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs, mem};

use axum::extract::Request;
use axum::middleware::map_request;
use tempfile::TempDir;
use tokio::runtime::Runtime;

use super::*;

/// The site on loopback, under an override folder, and one browser profile with its cache.
struct Session {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<String>>>,
    overrides: TempDir,
    profile: TempDir,
    _runtime: Runtime,
}

struct Visit {
    /// The page after its script has run.
    page: String,
    /// The paths that reached the server, sorted.
    fetched: Vec<String>,
    /// Violations of the policy are logged here, and so are fonts that cannot be decoded.
    console: Vec<String>,
}

impl Session {
    fn new(prefix: &str) -> Self {
        let (overrides, profile) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let log = Arc::clone(&requests);
        let record = map_request(move |request: Request| {
            log.lock().unwrap().push(request.uri().path().to_owned());
            async { request }
        });
        let site = app(STATIC.with_overrides(overrides.path()), prefix).unwrap();
        let app = Router::new().fallback_service(site).layer(record);

        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        runtime.spawn(axum::serve(listener, app).into_future());
        Self { address, requests, overrides, profile, _runtime: runtime }
    }

    fn replace(&self, name: &str, contents: &str) {
        let path = self.overrides.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Starts the browser, loads one page, and closes the browser.
    fn visit(&self, path: &str) -> Visit {
        let mut chromium = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
        chromium
            .args(["--headless", "--disable-gpu", "--disable-quic", "--disable-sync"])
            .args(["--disable-background-networking", "--disable-component-update"])
            .args(["--no-first-run", "--no-proxy-server", "--enable-logging=stderr"])
            .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
            .arg(format!("--user-data-dir={}", self.profile.path().display()))
            .args(["--virtual-time-budget=10000", "--dump-dom"]);
        // Chromium will not start as root with its sandbox on.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::uid(&self.profile.path().metadata().unwrap()) == 0 {
            chromium.arg("--no-sandbox");
        }
        let output = chromium.arg(format!("http://{}{path}", self.address)).output();
        let output =
            output.expect("cannot start Chromium; install it, or set CHROMIUM to its path");

        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{log}");
        let console = log.lines().filter(|line| line.contains(":CONSOLE")).map(String::from);
        let mut fetched = mem::take(&mut *self.requests.lock().unwrap());
        fetched.retain(|path| path != "/favicon.ico");
        fetched.sort();
        Visit {
            page: String::from_utf8(output.stdout).unwrap(),
            fetched,
            console: console.collect(),
        }
    }
}

fn check_three_visits(prefix: &str) {
    let session = Session::new(prefix);
    let visit = |page: &str, theme: &str, fetched: &[&str]| {
        let visit = session.visit(&format!("{prefix}{page}"));
        assert_eq!(visit.console, [""; 0]);
        let status = format!("The theme is {theme}, and the icon font is loaded.");
        assert!(visit.page.contains(&status), "{}", visit.page);
        assert_eq!(visit.fetched, Vec::from_iter(fetched.iter().map(|it| format!("{prefix}{it}"))));
    };
    visit(
        "/hello/you",
        "teal",
        &["/css/site.css", "/fonts/icons.woff2", "/hello/you", "/js/site.js"],
    );
    // The font's URL has no version, so the browser asks whether it has changed.
    visit("/", "teal", &["/", "/fonts/icons.woff2"]);

    let stylesheet = String::from_utf8(STATIC.read("css/site.css").unwrap().to_vec()).unwrap();
    session.replace("css/site.css", &stylesheet.replace("teal", "plum"));
    visit("/", "plum", &["/", "/css/site.css", "/fonts/icons.woff2"]);
}

#[test]
fn at_the_top_a_file_is_fetched_again_only_once_it_changes() {
    check_three_visits("");
}

#[test]
fn under_a_prefix_a_file_is_fetched_again_only_once_it_changes() {
    check_three_visits("/my/shop");
}

/// This shows that the policy is in force, and that the other tests would notice a violation.
#[test]
fn an_inline_script_is_reported_as_a_violation() {
    let session = Session::new("");
    session.replace("inline.html", "<script>document.title = 'ran'</script>");
    let Visit { console, .. } = session.visit("/inline.html");
    assert!(console.iter().any(|line| line.contains("Content Security Policy")), "{console:?}");
}
