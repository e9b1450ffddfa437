//! The service as an axum router.

use std::sync::Arc;

use axum::Router;
use axum::extract::{MatchedPath, OriginalUri};

use crate::ServePak;

impl ServePak {
    /// Makes an axum router that answers every path that your own routes do not. It needs the
    /// feature `axum`.
    ///
    /// ```
    /// use axum::Router;
    /// use axum::routing::get;
    ///
    /// # static WEB: bstpak::EmbeddedPak = bstpak::include_pak!("web");
    /// let site = pak_http::ServePak::new(WEB.resolver());
    /// let api = Router::new().route("/api/greeting", get(async || "Hello"));
    ///
    /// let at_the_top: Router = api.clone().merge(site.clone().into_router());
    /// let under_ui: Router = api.nest_service("/ui", site.into_router());
    /// ```
    ///
    /// Under a prefix, mount it with `nest_service`. Then `/ui` redirects to `/ui/`, which is the
    /// top page.
    ///
    /// Avoid `nest`. axum never passes `/ui/` to a router that is nested at `/ui` in that way, so
    /// `/ui` has to redirect to `/ui/index.html`. And if the outer router is nested in turn, axum
    /// drops the inner one's fallback, so no request reaches the files.
    ///
    /// The files are the router's fallback, and axum panics if two routers that both have a
    /// fallback are merged. For a 404 page of your own, use [`not_found`](Self::not_found).
    pub fn into_router<S: Clone + Send + Sync + 'static>(self) -> Router<S> {
        let mut service = self.original_uri::<OriginalUri>();
        // `nest_service` adds routes for `/ui` and `/ui/`. `nest` adds only a fallback for `/ui`,
        // and a request that reaches a fallback has no matched path.
        Arc::make_mut(&mut service.0).site.routes_trailing_slash =
            |request| request.get::<MatchedPath>().is_some();
        Router::new().fallback_service(service)
    }
}
