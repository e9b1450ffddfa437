//! Serves a front end at `/ui` under actix-web, which has no tower services and an older `http`.
//!
//! Usage: `cargo run`, in this example's folder.

use actix_web::body::SizedStream;
use actix_web::error::ErrorBadRequest;
use actix_web::http::StatusCode;
use actix_web::{App, HttpRequest, HttpResponse, HttpServer, Scope, web};
use bstpak::{EmbeddedPak, include_pak};
use http::header::CONTENT_LENGTH;
use http_body_util::BodyExt;
use pak_http::ServePak;
use tower_service::Service;

static WEB: EmbeddedPak = include_pak!("../../web");

/// Mounts `files` at `prefix`, which is `""` for the top.
fn mount(prefix: &str, files: ServePak) -> Scope {
    web::scope(prefix).default_service(web::to(move |request| serve(files.clone(), request)))
}

async fn serve(mut files: ServePak, request: HttpRequest) -> actix_web::Result<HttpResponse> {
    // The router has decoded parts of the path, so the rest is counted off the raw one.
    let depth = request.match_info().unprocessed().matches('/').count();
    let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
    let slashes = request.path().rmatch_indices('/');
    let Some((start, _)) = slashes.take(depth).last() else {
        // Relative URLs work only from `/ui/`.
        let location = format!("{}/{query}", request.path());
        return Ok(HttpResponse::PermanentRedirect()
            .insert_header(("location", location))
            .finish());
    };

    let target = format!("{}{query}", &request.path()[start..]);
    let mut inner = http::Request::builder().method(request.method().as_str()).uri(target);
    for (name, value) in request.headers() {
        inner = inner.header(name.as_str(), value.as_bytes());
    }
    let Ok(reply) = files.call(inner.body(()).map_err(ErrorBadRequest)?).await;

    let (head, body) = reply.into_parts();
    let status = StatusCode::from_u16(head.status.as_u16()).expect("it was a status before");
    let mut response = HttpResponse::build(status);
    for (name, value) in &head.headers {
        response.append_header((name.as_str(), value.as_bytes()));
    }
    // actix-web states the body's length and not the header's, even for a HEAD.
    let length = head.headers.get(CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
    Ok(match length {
        Some(length) => response.body(SizedStream::new(length, body.into_data_stream())),
        None => response.body(actix_web::body::None::new()),
    })
}

#[actix_web::main]
async fn main() -> std::io::Result<()> {
    let files = ServePak::new(WEB.resolver()).spa(true);
    let server = HttpServer::new(move || {
        App::new()
            .route("/api/greeting", web::get().to(async || "Hello from Rust"))
            .service(mount("/ui", files.clone()))
    });
    let server = server.bind(("127.0.0.1", 3000))?;
    println!("Open http://127.0.0.1:3000/ui");
    server.run().await
}

#[cfg(test)]
mod tests;
