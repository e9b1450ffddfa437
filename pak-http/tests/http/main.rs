//! The service under real axum on loopback.

mod browser;
mod caching;
mod client;
mod codings;
mod compress;
mod files;
mod folders;
mod hidden;
mod layers;
mod options;
mod overwrites;
mod paths;
mod ranges;
mod router;
mod siblings;
mod stored;
mod streaming;
mod urls;

use pak_http::{ResponseBody, ResponseFuture, ServePak};

/// Users rely on these, and a private field could take one away.
const _: () = {
    const fn has_auto_traits<T: Send + Sync + Unpin>() {}
    has_auto_traits::<(ServePak, ResponseFuture, ResponseBody)>();
};
