//! Serves one of the sites that `npm run build` writes, on loopback, and prints the address.
//!
//! Usage: `sites app|docs gzip|zstd|br`

use std::error::Error;

use bstpak::{EmbeddedPak, Mount, Resolver, include_pak};
use pak_http::ServePak;

static GZIP: EmbeddedPak =
    include_pak!("built", compress = "deflate", exclude = ["*.br"], debug = "embedded");
static ZSTD: EmbeddedPak =
    include_pak!("built", compress = "zstd", exclude = ["*.br"], debug = "embedded");
static BROTLI: EmbeddedPak = include_pak!("built", compress = "deflate", debug = "embedded");

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, site, coding] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: sites app|docs gzip|zstd|br".into());
    };
    let embedded = match &**coding {
        "zstd" => &ZSTD,
        "br" => &BROTLI,
        _ => &GZIP,
    };
    let files = Resolver::builder()
        .mount(Mount::embedded(embedded).subtree(site))
        .mount(Mount::files([("config.js", "window.config = { api: '/v2' };")]));
    let service = ServePak::new(files.build()?);
    let service = match &**site {
        "app" => service.spa(true).immutable(["/assets/"])?.hide(["*.map"])?,
        _ => service.clean_urls(true).not_found("404.html")?,
    };

    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, service.into_router()).await?)
}
