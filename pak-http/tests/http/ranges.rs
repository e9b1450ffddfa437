//! Byte ranges. `If-Range` is with the other preconditions.

use bstpak::{Mount, Resolver};
use pak_http::ServePak;
use test_support::{Tree, ZipEntry, zip};

use crate::client::{Server, on_every_layer};

const DIGITS: &str = "0123456789";

#[test]
fn one_range_is_sent_shortened_refused_or_ignored() {
    let too_many = format!("bytes=0-0{}", ",0-0".repeat(500));
    let cases = [
        ("bytes=2-4", 206, Some("bytes 2-4/10"), "234"),
        ("bytes=0-0", 206, Some("bytes 0-0/10"), "0"),
        ("bytes=7-", 206, Some("bytes 7-9/10"), "789"),
        ("bytes=-2", 206, Some("bytes 8-9/10"), "89"),
        ("bytes=-99", 206, Some("bytes 0-9/10"), DIGITS),
        ("BYTES=08-99999999999999999999999", 206, Some("bytes 8-9/10"), "89"),
        ("bytes=50-60, , -0, 9-9", 206, Some("bytes 9-9/10"), "9"),
        ("bytes=10-", 416, Some("bytes */10"), "Range Not Satisfiable"),
        ("bytes=-0", 416, Some("bytes */10"), "Range Not Satisfiable"),
        ("bytes=4-2", 200, None, DIGITS),
        ("bytes=", 200, None, DIGITS),
        ("bytes=é", 200, None, DIGITS),
        ("lines=1-2", 200, None, DIGITS),
        ("bytes=0-,0-,0-", 200, None, DIGITS),
        (&too_many, 200, None, DIGITS),
    ];
    on_every_layer(|service| {
        let server = Server::new(service);
        for (range, status, content_range, body) in cases {
            let answer = server.get("/ui/digits.txt", &[&format!("Range: {range}")]);
            assert_eq!(answer.gist(), (status, body), "{range}");
            assert_eq!(answer.header("content-range"), content_range, "{range}");
        }
        assert_eq!(server.get("/ui/empty.txt", &["Range: bytes=0-"]).status, 416);
        assert_eq!(server.get("/ui/empty.txt", &["Range: bytes=-1"]).gist(), (200, ""));
        assert_eq!(server.send("HEAD", "/ui/digits.txt", &["Range: bytes=2-4"]).status, 200);
    });
}

#[test]
fn several_ranges_are_parts_in_the_order_asked() {
    on_every_layer(|service| {
        let answer = Server::new(service).get("/ui/digits.txt", &["Range: bytes=-2, 1-3"]);
        let media_type = answer.header("content-type").unwrap();
        let boundary = media_type.strip_prefix("multipart/byteranges; boundary=").unwrap();
        let heading = format!("\r\n--{boundary}\r\nContent-Type: text/plain; charset=utf-8\r\n");
        let expected = format!(
            "{heading}Content-Range: bytes 8-9/10\r\n\r\n89\
             {heading}Content-Range: bytes 1-3/10\r\n\r\n123\r\n--{boundary}--\r\n"
        );
        assert_eq!(answer.gist(), (206, &*expected));
        assert_eq!(answer.header("content-range"), None);
    });
}

#[test]
fn a_file_that_must_be_decoded_is_sent_whole_instead_of_in_several_ranges() {
    const DEFLATE64: u16 = 9;
    // A stream that has no match is the same in deflate and in Deflate64.
    let deflate64 = ZipEntry { method: DEFLATE64, ..ZipEntry::deflated("deflate64.txt", DIGITS) };
    let home = Tree::empty();
    let path = home.write("site.zip", zip(&[ZipEntry::deflated("deflate.txt", DIGITS), deflate64]));
    let site = Resolver::builder().mount(Mount::path(path)).build().unwrap();
    let server = Server::new(ServePak::new(site));
    for target in ["/ui/deflate.txt", "/ui/deflate64.txt"] {
        assert_eq!(server.get(target, &["Range: bytes=1-3"]).gist(), (206, "123"), "{target}");
        assert_eq!(server.get(target, &["Range: bytes=-2, 1-3"]).gist(), (200, DIGITS), "{target}");
    }
}

#[test]
fn a_range_counts_compressed_bytes() {
    on_every_layer(|service| {
        let server = Server::new(service);
        let get = |more: &str| server.get("/ui/app.js", &["Accept-Encoding: gzip", more]);
        let (answer, sibling) = (get("Range: bytes=0-3"), include_bytes!("site/app.js.gz"));
        assert_eq!((answer.status, &*answer.body), (206, &sibling[..4]));
        assert_eq!(answer.header("content-range"), Some(&*format!("bytes 0-3/{}", sibling.len())));
        assert_eq!(answer.header("content-encoding"), Some("gzip"));
        assert_eq!(get("Range: bytes=0-0,2-2").text(), "200 gzip: plain js");

        let plain = server.get("/ui/app.js", &[]).tag();
        assert_eq!(
            get(&format!("Range: bytes=4-\r\nIf-Range: {plain}")).text(),
            "200 gzip: plain js"
        );
    });
}
