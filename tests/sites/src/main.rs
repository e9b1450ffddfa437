//! Serves one of the sites that `npm run build` writes, on loopback, and prints the address.
//!
//! Usage: `sites app|docs gzip|zstd`

use std::error::Error;

use bstpak::{EmbeddedPak, Mount, Resolver, include_pak};
use pak_http::ServePak;

static GZIP: EmbeddedPak = include_pak!("built", compress = "deflate", debug = "embedded");
static ZSTD: EmbeddedPak = include_pak!("built", compress = "zstd", debug = "embedded");

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, site, coding] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: sites app|docs gzip|zstd".into());
    };
    let files = Resolver::builder()
        .mount(Mount::embedded(if coding == "zstd" { &ZSTD } else { &GZIP }).subtree(site))
        .mount(Mount::files([("config.js", "window.config = { api: '/v2' };")]));
    let service = ServePak::new(files.build()?);
    let service = match &**site {
        "app" => service.spa(true).immutable(["/assets/"])?.hide(["*.map"])?,
        _ => service.clean_urls(true).not_found("404.html")?,
    };

    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, axum::Router::new().fallback_service(service)).await?)
}
