//! Serves the page in `web/` from inside the executable, with an API route beside it.
//!
//! Usage: `cargo run -p pak-http --features axum --example serve [PORT]`

use std::error::Error;
use std::net::Ipv4Addr;

use axum::Router;
use axum::response::Redirect;
use axum::routing::get;
use bstpak::{EmbeddedPak, include_pak};
use pak_http::ServePak;
use tokio::net::TcpListener;

static WEB: EmbeddedPak = include_pak!("web");

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let port = match std::env::args().nth(1) {
        Some(port) => port.parse().map_err(|_| format!("`{port}` is not a port number"))?,
        None => 3000,
    };
    let overrides = bstpak::exe_dir()?.join("overrides");
    let site = ServePak::new(WEB.with_overrides(&overrides)).spa(true);
    let app = Router::new()
        .route("/", get(async || Redirect::to("/ui/")))
        .route("/api/greeting", get(async || "Hello from Rust"))
        .nest_service("/ui", site.into_router());

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .await
        .map_err(|cause| format!("cannot listen on port {port}: {cause}"))?;
    println!("Open http://{}/ui", listener.local_addr()?);
    println!("Files in {} replace the embedded ones", overrides.display());
    Ok(axum::serve(listener, app).await?)
}
