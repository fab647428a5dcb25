//! The page's addresses. Each begins with the token.

use std::{
    collections::HashMap,
    sync::{Arc, atomic::Ordering},
    time::Instant,
};

use anyhow::Result;
use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Path, Query, State},
    http::{HeaderMap, StatusCode, Uri, header},
    middleware,
    response::{Html, IntoResponse, Response},
    routing::{MethodRouter, get, post},
};

use super::{
    change, decisions, diff,
    guard::guard,
    layout::{self, Frame},
    logs, overview,
    sending::{self, Sent},
    site::Site,
    spec,
};
use crate::{
    base::{syntax, text, words::Language},
    run::job::board,
    store::{Workspace, index},
};

/// Room for the longest note, with every character escaped.
const BODY_BYTES: usize = 512 << 10;

const SCRIPT: &str = "text/javascript; charset=utf-8";
const ASSETS: [(&str, &str, &str); 7] = [
    ("page.css", "text/css; charset=utf-8", include_str!("assets/page.css")),
    ("icon.svg", "image/svg+xml", include_str!("assets/icon.svg")),
    ("page.js", SCRIPT, include_str!("assets/page.js")),
    ("comments.js", SCRIPT, include_str!("assets/comments.js")),
    ("forms.js", SCRIPT, include_str!("assets/forms.js")),
    ("morph.js", SCRIPT, include_str!("assets/morph.js")),
    ("storage.js", SCRIPT, include_str!("assets/storage.js")),
];

type Shared = State<Arc<Site>>;
type Parameters = HashMap<String, String>;
/// It is given the `name` in its address.
type View = fn(&Frame, &str) -> Result<String>;

pub fn router(site: Arc<Site>) -> Router {
    let views = Router::new()
        .route("/{token}/", page(|frame, _| Ok(overview::view(frame))))
        .route("/{token}/decisions", page(|frame, _| Ok(decisions::view(frame))))
        .route("/{token}/spec", page(|frame, _| Ok(spec::view(frame))))
        .route("/{token}/changes/{name}", page(change::view))
        .route("/{token}/changes/{name}/diff", page(diff::view))
        .route("/{token}/logs/{name}", page(|frame, name| Ok(logs::view(frame, name))));
    let asset = |router: Router<_>, (name, kind, content): (&str, &'static str, &'static str)| {
        router
            .route(&format!("/{{token}}/{name}"), get(move || async move { ([(header::CONTENT_TYPE, kind)], content) }))
    };
    ASSETS
        .into_iter()
        .fold(views, asset)
        .route("/{token}/pulse", get(pulse))
        .route("/{token}/answer", post(answer))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::clone(&site), guard))
        .with_state(site)
}

/// It tells an open tab that the server is there, and the server that the tab is.
async fn pulse(State(site): Shared) -> &'static str {
    if site.is_ending.load(Ordering::Relaxed) { "ended" } else { "live" }
}

fn page(view: View) -> MethodRouter<Arc<Site>> {
    get(
        move |State(site): Shared,
              Path(path): Path<Parameters>,
              Query(query): Query<Parameters>,
              uri: Uri,
              headers: HeaderMap| async move {
            let known =
                headers.get(header::IF_NONE_MATCH).and_then(|known| known.to_str().ok()).unwrap_or_default().to_owned();
            let name = path.get("name").cloned().unwrap_or_default();
            match tokio::task::spawn_blocking(move || render(&site, (&uri, &query, &known), |frame| view(frame, &name)))
                .await
            {
                Ok(Some((version, html))) => ([(header::ETAG, version)], Html(html)).into_response(),
                Ok(None) => StatusCode::NOT_MODIFIED.into_response(),
                Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
            }
        },
    )
}

/// The view with its version, unless the `known` one still stands. A fault is a page too, so that a view recovers by
/// itself once the file is mended.
fn render(
    site: &Site,
    (uri, query, known): (&Uri, &Parameters, &str),
    view: impl Fn(&Frame) -> Result<String>,
) -> Option<(String, String)> {
    let (base, mut language, mut record) = (format!("/{}/", site.token), Language::En, String::new());
    let mut began = Instant::now();
    let rendered = Workspace::of(site.project.clone()).and_then(|workspace| {
        language = workspace.config.language;
        let changes = index::summaries(&workspace)?;
        record = text::digest(syntax::json(&(&changes, board::live_log(&site.project))));
        if site.is_resting(&uri.to_string(), &[known, &record].concat()) {
            return Ok(None);
        }
        began = Instant::now();
        view(&Frame { workspace: &workspace, changes, base: &base, query }).map(Some)
    });
    let html = rendered.unwrap_or_else(|error| Some(layout::fault(&base, language, &error.into())))?;
    let version = format!("\"{}\"", text::digest(&html));
    site.rest(uri.to_string(), [version.as_str(), &record].concat(), began.elapsed());
    (version != known).then_some((version, html))
}

async fn answer(State(site): Shared, Json(sent): Json<Sent>) -> Response {
    match tokio::task::spawn_blocking(move || sending::send(&site.project, sent)).await {
        Ok(Ok(warnings)) if warnings.is_empty() => StatusCode::NO_CONTENT.into_response(),
        Ok(Ok(warnings)) => format!("⚠ {}", warnings.join("\n⚠ ")).into_response(),
        Ok(Err(refusal)) => (StatusCode::CONFLICT, refusal).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
