//! Serves the folder `$BENCH_ASSETS` on loopback in one of several ways, and prints the port.
//!
//! Usage: `bench-http SERVER SCRATCH_FOLDER`

use std::error::Error;
use std::net::Ipv4Addr;
use std::path::Path;

use axum::Router;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use bstpak::{EmbeddedPak, Resolver, include_pak};
use pak_http::ServePak;
use tower_http::services::ServeDir;

const FOLDER: &str = env!("BENCH_ASSETS");

static ASSETS: EmbeddedPak = include_pak!("$BENCH_ASSETS");

#[derive(rust_embed::Embed)]
#[folder = "$BENCH_ASSETS"]
struct RustEmbed;

/// What users of rust-embed commonly write: no percent-decoding, validators, ranges or codings.
async fn rust_embed_handler(uri: Uri) -> Response {
    let name = uri.path().trim_start_matches('/');
    let Some(file) = RustEmbed::get(name) else { return StatusCode::NOT_FOUND.into_response() };
    let media_type = mime_guess::from_path(name).first_or_octet_stream();
    ([(header::CONTENT_TYPE, media_type.as_ref())], file.data).into_response()
}

fn app(server: &str, scratch: &Path) -> Result<Router, Box<dyn Error>> {
    let resolver = match server {
        "rust-embed" => return Ok(Router::new().fallback(rust_embed_handler)),
        "serve-dir" => return Ok(Router::new().fallback_service(ServeDir::new(FOLDER))),
        "embedded" => ASSETS.resolver(),
        "overrides" => ASSETS.with_overrides(scratch.join("overrides")),
        "loose" => Resolver::builder().dir(FOLDER).build()?,
        "pack" => {
            let pack = scratch.join("assets.pak");
            std::fs::write(&pack, ASSETS.pak().as_bytes())?;
            Resolver::builder().pak_file(pack).build()?
        }
        _ => return Err(format!("there is no server called `{server}`").into()),
    };
    Ok(Router::new().fallback_service(ServePak::new(resolver)))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, server, scratch] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: bench-http SERVER SCRATCH_FOLDER".into());
    };
    let app = app(server, scratch.as_ref())?;
    let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    println!("{}", listener.local_addr()?.port());
    // Otherwise a server that writes its headers and body apart waits for a delayed ACK.
    let listener = listener.tap_io(|stream| stream.set_nodelay(true).expect("it is a TCP socket"));
    Ok(axum::serve(listener, app).await?)
}
