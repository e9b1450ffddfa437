//! A server on loopback, and a client that sends a request exactly as it is spelled.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use axum::Router;
use bstpak::{EmbeddedPak, Mount, Resolver, include_pak};
use pak_http::ServePak;
use test_support::Tree;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

pub static SITE: EmbeddedPak = include_pak!("tests/http/site", debug = "embedded");
static LIVE_SITE: EmbeddedPak = include_pak!("tests/http/site");

pub const TOP_PAGE: &str = "<!doctype html><h1>top</h1>";
pub const NAVIGATION: &str = "Sec-Fetch-Mode: navigate";

/// Runs `check` on the same site embedded, as a debug build sees it, loose, and in a pack.
pub fn on_every_layer(mut check: impl FnMut(ServePak)) {
    let tree = Tree::empty();
    let pack = tree.write("site.pak", SITE.pak().as_bytes());
    let resolvers = [
        SITE.resolver(),
        LIVE_SITE.resolver(),
        Resolver::builder().dir("tests/http/site").build().unwrap(),
        packed(pack),
    ];
    for resolver in resolvers {
        println!("with {resolver:?}");
        check(ServePak::new(resolver));
    }
}

pub fn packed(path: impl AsRef<Path>) -> Resolver {
    Resolver::builder().mount(Mount::path(path)).build().unwrap()
}

pub fn loose(tree: &Tree) -> ServePak {
    ServePak::new(Resolver::builder().dir(tree.path()).build().unwrap())
}

/// Waits until the files written so far are old enough for their hashes to be remembered.
pub fn settle() {
    std::thread::sleep(Duration::from_millis(150));
}

pub struct Server {
    pub address: SocketAddr,
    task: tokio::task::JoinHandle<()>,
}

impl Server {
    /// Mounts the service at `/ui`.
    pub fn new(service: ServePak) -> Self {
        Self::of(Router::new().nest_service("/ui", service))
    }

    pub fn of(app: Router) -> Self {
        static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
        let listener = RUNTIME.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))).unwrap();
        let address = listener.local_addr().unwrap();
        Self { address, task: RUNTIME.spawn(async { axum::serve(listener, app).await.unwrap() }) }
    }

    pub fn get(&self, target: &str, headers: &[&str]) -> Answer {
        self.send("GET", target, headers)
    }

    pub fn send(&self, method: &str, target: &str, headers: &[&str]) -> Answer {
        let headers: String = headers.iter().flat_map(|line| [line, "\r\n"]).collect();
        let request = format!(
            "{method} {target} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{headers}\r\n"
        );
        let mut stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = Vec::new();
        stream.read_to_end(&mut response).unwrap();

        let answer = Answer::parse(&response);
        if method != "HEAD" && answer.status != 304 {
            assert_eq!(answer.header("content-length"), Some(&*answer.body.len().to_string()));
        }
        answer
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

#[derive(Debug, PartialEq)]
pub struct Answer {
    pub status: u16,
    /// In name order, and without `Date`.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Answer {
    fn parse(response: &[u8]) -> Self {
        let end = response.windows(4).position(|four| four == b"\r\n\r\n").unwrap();
        let mut lines = std::str::from_utf8(&response[..end]).unwrap().lines();
        let status = lines.next().unwrap().split(' ').nth(1).unwrap().parse().unwrap();
        let headers = lines.map(|line| line.split_once(": ").unwrap());
        let headers = headers.filter(|&(name, _)| name != "date");
        let mut headers: Vec<_> =
            headers.map(|(name, value)| (name.into(), value.into())).collect();
        headers.sort();
        Self { status, headers, body: response[end + 4..].to_vec() }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|header| header.0 == name).map(|header| &*header.1)
    }

    pub fn tag(&self) -> String {
        self.header("etag").unwrap().to_owned()
    }

    pub fn coding(&self) -> &str {
        self.header("content-encoding").unwrap_or("identity")
    }

    pub fn decoded(&self) -> Vec<u8> {
        crate::compress::decode(self.coding(), &self.body)
    }

    /// The status, the coding and the decoded body, as in `200 gzip: hello`.
    pub fn text(&self) -> String {
        let body = String::from_utf8(self.decoded()).unwrap();
        format!("{} {}: {body}", self.status, self.coding())
    }

    /// The status, and the body as text.
    pub fn gist(&self) -> (u16, &str) {
        (self.status, std::str::from_utf8(&self.body).unwrap())
    }
}
