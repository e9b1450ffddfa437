//! A server-rendered site with no bundler: MiniJinja templates, versioned URLs, a content security
//! policy, and a URL prefix that is chosen at run time.
//!
//! Usage: `cargo run [PREFIX]`, in this example's folder. A prefix looks like `/shop`.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use bstpak::{EmbeddedPak, Resolver, include_pak};
use minijinja::{Environment, ErrorKind, Value, context};
use pak_http::ServePak;
use tower_http::set_header::SetResponseHeaderLayer;

// Templates have a folder of their own, because everything in `static/` is public.
static STATIC: EmbeddedPak = include_pak!("static", compress = "deflate");
static TEMPLATES: EmbeddedPak = include_pak!("templates");

const POLICY: &str = "default-src 'self'; base-uri 'self'; frame-ancestors 'none'";

type Templates = Arc<Environment<'static>>;
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[tokio::main]
async fn main() -> Result<()> {
    let prefix = std::env::args().nth(1).unwrap_or_default();
    let prefix = prefix.trim_end_matches('/');
    let app = app(STATIC.resolver(), prefix)?;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:3000").await?;
    println!("Open http://127.0.0.1:3000{prefix}/");
    Ok(axum::serve(listener, app).await?)
}

/// The whole site under `prefix`, which is empty or starts with a slash.
fn app(files: Resolver, prefix: &str) -> Result<Router> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/-_".contains(c);
    if !(prefix.is_empty() || prefix.starts_with('/') && prefix.chars().all(is_plain)) {
        return Err(format!("`{prefix}` is not a prefix such as `/shop`").into());
    }

    let site = ServePak::new(files);
    let templates = templates(site.clone(), prefix)?;
    let header =
        |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
    let app = Router::new()
        .route("/", get(home))
        .route("/hello/{name}", get(hello))
        .merge(site.into_router())
        .layer(header(CONTENT_SECURITY_POLICY, POLICY))
        .layer(header(REFERRER_POLICY, "same-origin"))
        // A page holds the current URLs, so browsers must ask for it every time.
        .layer(header(CACHE_CONTROL, "no-cache"))
        .with_state(templates);
    Ok(if prefix.is_empty() { app } else { Router::new().nest_service(prefix, app) })
}

/// Loads the templates, and gives them the variable `base` and the function `url`.
fn templates(site: ServePak, prefix: &str) -> Result<Templates> {
    let mut templates = Environment::new();
    for name in ["layout.html", "home.html", "hello.html"] {
        templates.add_template_owned(name, String::from_utf8(TEMPLATES.read(name)?.to_vec())?)?;
    }
    templates.add_global("base", format!("{prefix}/"));
    templates.add_function("url", move |name: &str| match site.url(name) {
        // The URL is percent-encoded, so it needs no escaping.
        Ok(url) => Ok(Value::from_safe_string(url)),
        Err(error) => Err(minijinja::Error::new(ErrorKind::InvalidOperation, error.to_string())),
    });
    Ok(Arc::new(templates))
}

async fn home(State(templates): State<Templates>) -> Response {
    render(&templates, "home.html", context! {})
}

async fn hello(State(templates): State<Templates>, Path(name): Path<String>) -> Response {
    render(&templates, "hello.html", context! { name })
}

fn render(templates: &Templates, name: &str, context: Value) -> Response {
    match templates.get_template(name).and_then(|template| template.render(context)) {
        Ok(page) => Html(page).into_response(),
        Err(error) => {
            eprintln!("cannot render {name}: {error}");
            StatusCode::INTERNAL_SERVER_ERROR.into_response()
        }
    }
}

#[cfg(test)]
mod tests;
