//! The page's addresses. Each begins with the token.

use std::sync::Arc;

use anyhow::Result;
use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Path, State},
    http::{HeaderMap, StatusCode, header},
    middleware,
    response::{Html, IntoResponse, Response},
    routing::{get, post},
};
use serde::Deserialize;

use super::{
    change, decisions,
    guard::guard,
    layout::{self, Frame},
    overview,
    site::Site,
};
use crate::{
    base::{
        code::Code,
        problem::{Problem, fail},
        text,
    },
    engine::{self, Action, GivenAnswer, Request, notice::Exit},
    model::Channel,
    store::{Workspace, index},
};

/// Room for the longest note, with every character escaped.
const BODY_BYTES: usize = 512 << 10;

type Shared = State<Arc<Site>>;

pub fn router(site: Arc<Site>) -> Router {
    let asset = |kind: &'static str, content: &'static str| {
        get(move || async move { ([(header::CONTENT_TYPE, kind)], content) })
    };
    Router::new()
        .route("/{token}/", get(|site, headers| page(site, headers, overview::view)))
        .route("/{token}/decisions", get(|site, headers| page(site, headers, |frame| Ok(decisions::view(frame)))))
        .route(
            "/{token}/changes/{name}",
            get(|site, headers, Path((_, name)): Path<(String, String)>| {
                page(site, headers, move |frame| change::view(frame, &name))
            }),
        )
        .route(
            "/{token}/logs/{name}",
            get(|site, headers, Path((_, name)): Path<(String, String)>| {
                page(site, headers, move |frame| Ok(change::log(frame, &name)))
            }),
        )
        .route("/{token}/answer", post(answer))
        .route("/{token}/page.css", asset("text/css; charset=utf-8", include_str!("assets/page.css")))
        .route("/{token}/page.js", asset("text/javascript; charset=utf-8", include_str!("assets/page.js")))
        .route("/{token}/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::clone(&site), guard))
        .with_state(site)
}

/// A fault is a page too, so that a view recovers by itself once the file is mended.
async fn page(
    State(site): Shared,
    headers: HeaderMap,
    view: impl FnOnce(&Frame) -> Result<String> + Send + 'static,
) -> Response {
    let render = move || {
        let base = format!("/{}/", site.token);
        let rendered = Workspace::of(site.project.clone()).and_then(|workspace| {
            view(&Frame { changes: index::summaries(&workspace)?, workspace: &workspace, base: &base })
        });
        rendered.unwrap_or_else(|error| layout::fault(&base, &error.into()))
    };
    let Ok(html) = tokio::task::spawn_blocking(render).await else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let version = format!("\"{}\"", text::digest(&html));
    if headers.get(header::IF_NONE_MATCH).is_some_and(|known| *known == version) {
        return StatusCode::NOT_MODIFIED.into_response();
    }
    ([(header::ETAG, version)], Html(html)).into_response()
}

#[derive(Deserialize)]
struct Submitted {
    change: String,
    question: String,
    /// The digest of the question as it was shown.
    shown: String,
    value: String,
    note: String,
}

async fn answer(State(site): Shared, Json(submitted): Json<Submitted>) -> Response {
    match tokio::task::spawn_blocking(move || record(&site, submitted).map_err(Problem::from)).await {
        Ok(Ok(())) => StatusCode::NO_CONTENT.into_response(),
        Ok(Err(problem)) => (StatusCode::CONFLICT, format!("{}. {}", problem.message, problem.fix)).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

fn record(site: &Site, Submitted { change, question, shown, value, note }: Submitted) -> Result<()> {
    let mut workspace = Workspace::of(site.project.clone())?;
    if !workspace
        .store()
        .peek(&change)?
        .questions()
        .iter()
        .any(|open| open.id.to_string() == question && decisions::digest(open) == shown)
    {
        return fail(Code::UnknownQuestion, "This question was answered or has changed", "Read it again.");
    }
    let action = Action::Answer(GivenAnswer { question, value, note, channel: Channel::Web });
    let outcome = engine::perform(&mut workspace, &Request { change: Some(change), action, ..Request::default() })?
        .into_outcome();
    outcome.failures.into_iter().find(|_| outcome.exit != Exit::Success).map_or(Ok(()), |problem| Err(problem.into()))
}
