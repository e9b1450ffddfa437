//! A response matches its `ETag`, even if the file or pack is overwritten in place.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};

use http_body_util::BodyExt;
use pak_http::ServePak;
use test_support::{Tree, assert_mentions};

use crate::client::{Server, loose, packed, settle};
use crate::layers::pack;
use crate::streaming::{body, get, noise};

#[test]
fn a_pack_that_was_copied_over_fails_until_a_refresh() {
    let tree = Tree::empty();
    pack(&tree.join("site.pak"), "a.txt", b"the old text");
    pack(&tree.join("next.pak"), "b.txt", b"another file");
    settle();
    let resolver = packed(tree.join("site.pak"));
    let server = Server::new(ServePak::new(resolver.clone()));
    let if_range = format!("If-Range: {}", server.get("/ui/a.txt", &[]).tag());
    let part = |target| server.get(target, &["Range: bytes=4-6", &if_range]);
    assert_eq!(part("/ui/a.txt").gist(), (206, "old"));

    tree.write("site.pak", tree.read("next.pak"));
    for _ in 0..2 {
        assert_eq!(part("/ui/a.txt").gist(), (500, "Internal Server Error"));
    }
    resolver.refresh().unwrap();
    assert_eq!(part("/ui/b.txt").gist(), (200, "another file"));
}

#[tokio::test]
async fn a_response_is_cut_off_before_the_first_new_byte() {
    let (tree, noise) = (Tree::empty(), noise());
    tree.write("big.bin", &noise);
    pack(&tree.join("site.pak"), "big.bin", &noise);
    for (mut service, holder) in
        [(loose(&tree), "big.bin"), (ServePak::new(packed(tree.join("site.pak"))), "site.pak")]
    {
        let mut request = get("/big.bin");
        request.headers_mut().insert("range", "bytes=5-900000".parse().unwrap());
        let mut body = body(&mut service, request).await;

        let mut file = File::options().write(true).open(tree.join(holder)).unwrap();
        let modified = file.metadata().unwrap().modified().unwrap();
        file.seek(SeekFrom::Start(500_000)).unwrap();
        file.write_all(b"new bytes").unwrap();
        file.set_modified(modified).unwrap();

        let mut received = Vec::new();
        let error = loop {
            match body.frame().await.expect("the response was completed") {
                Ok(frame) => received.extend(frame.into_data().unwrap()),
                Err(error) => break error,
            }
        };
        assert_mentions(error, &["overwritten"]);
        assert!(noise[5..].starts_with(&received));
    }
}

#[tokio::test]
async fn a_file_that_shrinks_ends_its_body_with_an_error() {
    let tree = Tree::empty();
    tree.write("big.bin", noise());
    let mut body = body(&mut loose(&tree), get("/big.bin")).await;
    tree.write("big.bin", "short");
    assert_mentions((&mut body).collect().await.unwrap_err(), &["shrank"]);
    assert!(body.frame().await.is_none());
}

#[tokio::test]
#[cfg(unix)]
async fn a_file_that_is_replaced_by_renaming_is_sent_to_its_end() {
    let tree = Tree::new(&[("next.bin", "new")]);
    tree.write("big.bin", noise());
    let body = body(&mut loose(&tree), get("/big.bin")).await;
    tree.rename("next.bin", "big.bin");
    assert!(body.collect().await.unwrap().to_bytes() == noise());
}

#[test]
fn a_file_that_keeps_growing_is_sent_as_far_as_it_went() {
    let (tree, noise) = (Tree::empty(), noise());
    let mut log = File::options().append(true).open(tree.write("log", &noise)).unwrap();
    let server = Server::new(loose(&tree));
    let answer = std::thread::scope(|scope| {
        let request = scope.spawn(|| server.get("/ui/log", &[]));
        while !request.is_finished() {
            log.write_all(b".").unwrap();
            std::thread::yield_now();
        }
        request.join().unwrap()
    });
    assert!(answer.status == 200 && answer.body.starts_with(&noise));
}

#[test]
fn a_half_written_file_is_sent_as_it_is_under_a_tag_of_its_own() {
    let tree = Tree::empty();
    let mut file = File::create(tree.join("a.txt")).unwrap();
    let server = Server::new(loose(&tree));
    for (part, so_far) in [("first", "first"), (" half", "first half")] {
        file.write_all(part.as_bytes()).unwrap();
        settle();
        let answer = server.get("/ui/a.txt", &[]);
        assert_eq!(answer.gist(), (200, so_far));
        assert_eq!(answer.tag(), pak_http::etag(so_far.as_bytes()).unwrap());
    }
}
