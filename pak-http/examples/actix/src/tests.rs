use std::io::{Read, Write};
use std::net::TcpStream;

use super::*;

#[actix_web::test]
async fn answers_pass_through_unchanged() {
    let files = ServePak::new(WEB.resolver()).spa(true);
    let app =
        move || App::new().service(mount("/ui", files.clone())).service(mount("", files.clone()));
    let server = HttpServer::new(app).workers(1).bind(("127.0.0.1", 0)).unwrap();
    let address = server.addrs()[0];
    actix_web::rt::spawn(server.run());

    let (script, page) = (WEB.read("app.js").unwrap(), WEB.read("index.html").unwrap());
    let length = format!("content-length: {}\r\n", script.len());
    let tag = pak_http::etag(&script[..]).unwrap();
    let cases: [(&str, &str, u16, &str, &[u8]); 11] = [
        ("GET /ui/app.js?v=1", "A: b", 200, "content-type: text/javascript", &script),
        ("GET /%75i/%61pp.js", "A: b", 200, &length, &script),
        ("GET /app.js", "A: b", 200, &tag, &script),
        ("HEAD /ui/app.js", "A: b", 200, &length, b""),
        ("GET /ui/app.js", "Range: bytes=2-4", 206, "content-length: 3\r\n", &script[2..5]),
        ("GET /ui/app.js", &format!("If-None-Match: {tag}"), 304, &tag, b""),
        ("GET /ui?a=1", "A: b", 308, "location: /ui/?a=1\r\n", b""),
        ("GET /ui/", "Accept: text/html", 200, "text/html", &page),
        ("GET /ui/users/7", "Accept: text/html", 200, "text/html", &page),
        ("GET /ui/%2561pp.js", "A: b", 404, "text/plain", b"Not Found"),
        ("POST /ui/app.js", "A: b", 405, "allow: GET, HEAD", b"Method Not Allowed"),
    ];
    for (line, header, status, mention, body) in cases {
        let request =
            format!("{line} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n{header}\r\n\r\n");
        let exchange = web::block(move || {
            let (mut stream, mut response) = (TcpStream::connect(address)?, String::new());
            stream.write_all(request.as_bytes())?;
            stream.read_to_string(&mut response).map(|_| response)
        });
        let response = exchange.await.unwrap().unwrap();
        let (head, received) = response.split_at(response.find("\r\n\r\n").unwrap() + 4);
        assert!(head.starts_with(&format!("HTTP/1.1 {status}")), "{line}: {head}");
        assert!(head.contains(mention), "{line}: {head}");
        assert_eq!(received.as_bytes(), body, "{line}");
    }
}
