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
use bstpak::{EmbeddedPak, Mount, Resolver, include_pak};
use pak_http::ServePak;
use tower_http::services::ServeDir;

const FOLDER: &str = env!("BENCH_ASSETS");

#[cfg(not(feature = "compressed"))]
static ASSETS: EmbeddedPak = include_pak!("$BENCH_ASSETS");
#[cfg(feature = "compressed")]
static ASSETS: EmbeddedPak = include_pak!("$BENCH_ASSETS", compress = "deflate");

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

/// Its build script would make the same list, after minutes of Brotli. With no compression it sends
/// the same bytes as the others.
fn memory_serve() -> Router {
    let assets = RustEmbed::iter().map(|name| {
        let file = RustEmbed::get(&name).expect("it was listed");
        let digest = file.metadata.sha256_hash().map(|byte| format!("{byte:02x}"));
        memory_serve::Asset {
            route: format!("/{name}").leak(),
            path: "",
            etag: digest.concat().leak(),
            content_type: mime_guess::from_path(&*name).first_or_octet_stream().to_string().leak(),
            bytes: Some(Box::leak(Box::new(file.data))),
            is_compressed: false,
            should_compress: false,
        }
    });
    memory_serve::MemoryServe::new(Vec::from_iter(assets).leak()).into_router()
}

fn app(server: &str, scratch: &Path) -> Result<Router, Box<dyn Error>> {
    let resolver = match server {
        "rust-embed" => return Ok(Router::new().fallback(rust_embed_handler)),
        "memory-serve" => return Ok(memory_serve()),
        "serve-dir" => return Ok(Router::new().fallback_service(ServeDir::new(FOLDER))),
        "embedded" => ASSETS.resolver(),
        "overrides" => {
            let overrides = scratch.join("overrides");
            std::fs::create_dir_all(&overrides)?;
            std::fs::write(overrides.join("theme.css"), "")?;
            ASSETS.with_overrides(overrides)
        }
        "loose" => Resolver::builder().dir(FOLDER).build()?,
        "pack" => {
            let pack = scratch.join("assets.pak");
            std::fs::write(&pack, ASSETS.pak().as_bytes())?;
            Resolver::builder().mount(Mount::path(pack)).build()?
        }
        _ => return Err(format!("there is no server called `{server}`").into()),
    };
    Ok(ServePak::new(resolver).into_router())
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
