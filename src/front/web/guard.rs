//! What every request must prove, and what every response forbids.

use std::{sync::Arc, time::Instant};

use axum::{
    extract::{Request, State},
    http::{HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use constant_time_eq::constant_time_eq;

use super::site::Site;

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    // The token is in the address, so the address must reach no other site.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

fn is_allowed(site: &Site, request: &Request) -> bool {
    let value = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let Some(host) = value(header::HOST) else { return false };
    let is_own_host = ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", site.port));
    let is_own_origin =
        value(header::ORIGIN).map_or(request.method() == Method::GET, |origin| origin == format!("http://{host}"));
    let token = request.uri().path().split('/').nth(1).unwrap_or_default();
    is_own_host && is_own_origin && constant_time_eq(token.as_bytes(), site.token.as_bytes())
}

pub async fn guard(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let mut response = if is_allowed(&site, &request) {
        if let Ok(mut last) = site.last_request.lock() {
            *last = Instant::now();
        }
        next.run(request).await
    } else {
        (StatusCode::FORBIDDEN, "Open the whole link that steprail printed.").into_response()
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
