//! Bodies and threads, seen by calling the service with no server.

use std::sync::mpsc;

use http::Request;
use http_body_util::BodyExt;
use pak_http::{ResponseBody, ServePak};
use test_support::Tree;
use tower_service::Service;

use crate::client::{NAVIGATION, SITE, Server, TOP_PAGE, loose, packed, settle};
use crate::layers::pack;

pub fn noise() -> Vec<u8> {
    let mut bytes = vec![0; 1_000_003];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

pub fn get(path: &str) -> Request<()> {
    Request::get(path).body(()).unwrap()
}

pub async fn body(service: &mut ServePak, request: Request<()>) -> ResponseBody {
    service.call(request).await.unwrap().into_body()
}

/// Whether the future finishes once the runtime's other tasks have had their turns.
pub async fn finishes(future: impl Future) -> bool {
    let turns = async {
        for _ in 0..100 {
            tokio::task::yield_now().await;
        }
    };
    tokio::select! { _ = future => true, () = turns => false }
}

#[tokio::test]
async fn embedded_bytes_are_not_copied() {
    let mut service = ServePak::new(SITE.resolver());
    let embedded = SITE.pak().get("digits.txt").unwrap().bytes();
    for (range, expected) in [("", embedded), ("bytes=3-5", &embedded[3..6])] {
        let request = Request::get("/digits.txt").header("range", range).body(()).unwrap();
        let frame = body(&mut service, request).await.frame().await.unwrap().unwrap();
        assert_eq!(frame.into_data().unwrap().as_ptr_range(), expected.as_ptr_range());
    }
}

#[tokio::test]
async fn with_no_router_the_service_does_its_own_part() {
    let mut service = ServePak::new(SITE.resolver());
    let (name, value) = NAVIGATION.split_once(": ").unwrap();
    for (method, expected) in [("GET", TOP_PAGE), ("HEAD", "")] {
        let request = Request::builder().method(method).header(name, value).body(()).unwrap();
        assert_eq!(body(&mut service, request).await.collect().await.unwrap().to_bytes(), expected);
    }
}

/// With the only blocking thread held, whatever still finishes did its work on the runtime.
#[test]
fn the_disk_and_hashing_are_left_to_the_blocking_pool() {
    let tree = Tree::empty();
    tree.write("big.bin", noise());
    pack(&tree.join("late.pak"), "big.bin", &noise());
    settle();
    let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).build();
    runtime.unwrap().block_on(async {
        let mut embedded = ServePak::new(SITE.resolver());
        body(&mut embedded, get("/app.js")).await;
        let packed = ServePak::new(packed(tree.join("late.pak")));
        for (mut on_disk, is_open) in [(loose(&tree), false), (packed, true)] {
            let mut started = body(&mut on_disk, get("/big.bin")).await;
            started.frame().await.unwrap().unwrap();

            let (_release, held) = mpsc::channel::<()>();
            tokio::task::spawn_blocking(move || held.recv());
            assert!(!finishes(started.frame()).await);
            // The headers of a file in an open pack need neither the disk nor a second hashing.
            assert_eq!(finishes(on_disk.call(get("/big.bin"))).await, is_open);
            assert!(finishes(embedded.call(get("/app.js"))).await);
            assert!(!finishes(ServePak::new(SITE.resolver()).call(get("/app.js"))).await);
        }
    });
}

#[test]
fn a_small_file_of_a_pack_needs_the_pool_only_once() {
    let tree = Tree::empty();
    pack(&tree.join("site.pak"), "a.txt", b"small");
    settle();
    let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).build();
    runtime.unwrap().block_on(async {
        let mut service = ServePak::new(packed(tree.join("site.pak")));
        let mut fetch = async || {
            let body = body(&mut service, get("/a.txt")).await;
            assert_eq!(body.collect().await.unwrap().to_bytes(), "small");
        };
        fetch().await;

        let (_release, held) = mpsc::channel::<()>();
        tokio::task::spawn_blocking(move || held.recv());
        assert!(finishes(fetch()).await);
    });
}

#[test]
fn large_files_arrive_whole_and_in_any_part() {
    let (tree, noise) = (Tree::empty(), noise());
    tree.write("big.bin", &noise);
    pack(&tree.join("big.pak"), "big.bin", &noise);
    let packed = ServePak::new(packed(tree.join("big.pak")));
    let mut rng = fastrand::Rng::with_seed(2);
    for server in [loose(&tree), packed].map(Server::new) {
        assert!(server.get("/ui/big.bin", &[]).body == noise);
        for _ in 0..10 {
            let first = rng.usize(..noise.len());
            let last = rng.usize(first..noise.len());
            let range = format!("Range: bytes={first}-{last}");
            assert!(server.get("/ui/big.bin", &[&range]).body == noise[first..=last], "{range}");
        }
    }
}

/// One thread does the pool's work in order, so what is answered first shows who waited for whom.
#[test]
fn a_rush_for_an_unhashed_file_does_not_hold_up_another() {
    let tree = Tree::new(&[("small.txt", "small")]);
    tree.write("big.bin", noise().repeat(24));
    settle();
    let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).build();
    runtime.unwrap().block_on(async {
        let mut service = loose(&tree);
        let rush: Vec<_> = (0..100).map(|_| tokio::spawn(service.call(get("/big.bin")))).collect();
        assert_eq!(service.call(get("/small.txt")).await.unwrap().status(), 200);
        assert!(!rush.iter().any(|request| request.is_finished()));

        let tag = pak_http::etag(&*tree.read("big.bin")).unwrap();
        for request in rush {
            assert_eq!(request.await.unwrap().unwrap().headers()["etag"], tag);
        }
    });
}

#[test]
#[cfg(target_os = "linux")]
fn an_override_folder_that_is_known_to_lack_a_name_costs_no_trip_to_the_pool() {
    use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};

    let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).build();
    runtime.unwrap().block_on(async {
        let mut service = ServePak::new(SITE.with_overrides("tests"));
        body(&mut service, get("/app.js")).await;
        // Old kernels, sandboxes and some file systems cannot tell.
        let probe = openat2(CWD, "tests/app.js", OFlags::PATH, Mode::empty(), ResolveFlags::CACHED);
        let is_known = probe.unwrap_err() == rustix::io::Errno::NOENT;

        let (_release, held) = mpsc::channel::<()>();
        tokio::task::spawn_blocking(move || held.recv());
        for _ in 0..2 {
            assert_eq!(finishes(service.call(get("/app.js"))).await, is_known);
        }
    });
}
