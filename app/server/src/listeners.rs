//! What a listener's browser may ask. None of it names a system, or tells of anyone else's answers.

use std::{num::NonZeroU32, sync::Arc};

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Path, State, rejection::JsonRejection},
    http::{StatusCode, header},
    response::IntoResponse,
    routing::{get, put},
};
use cavatina_survey::{Answer, Listener, Progress, Sheet};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};

use crate::{refusal::Refusal, studies::Studies};

const MOST_BYTES: usize = 16 << 10;
/// A second's worth, and a burst. They hold for the whole server, since a classroom shares one address.
const JOINS: [u32; 2] = [100, 5_000];
const ANSWERS: [u32; 2] = [20_000, 100_000];

struct Door {
    studies: Arc<Studies>,
    joins: DefaultDirectRateLimiter,
    answers: DefaultDirectRateLimiter,
}

type Body<T> = Result<Json<T>, JsonRejection>;

pub fn router(studies: Arc<Studies>) -> Router {
    let [joins, answers] = [JOINS, ANSWERS].map(|limits| {
        let [rate, burst] = limits.map(|limit| NonZeroU32::new(limit).expect("no limit is zero"));
        RateLimiter::direct(Quota::per_second(rate).allow_burst(burst))
    });
    Router::new()
        .route(&format!("/studies/{{address}}/{}", Sheet::PATH), get(sheet))
        .route("/studies/{address}/clips/{file}", get(clip))
        .route("/studies/{address}/listeners/{token}", put(join))
        .route("/studies/{address}/listeners/{token}/answers/{trial}", put(answer))
        .layer(DefaultBodyLimit::max(MOST_BYTES))
        .with_state(Arc::new(Door { studies, joins, answers }))
}

async fn sheet(
    State(door): State<Arc<Door>>,
    Path(address): Path<String>,
) -> Result<impl IntoResponse, Refusal> {
    let stored = door.studies.at(&address)?;
    let offer = tokio::task::block_in_place(|| door.studies.offer(&stored))?;
    Ok(([(header::CACHE_CONTROL, "no-store")], Json(offer)))
}

async fn clip(
    State(door): State<Arc<Door>>,
    Path((address, file)): Path<(String, String)>,
) -> Result<impl IntoResponse, Refusal> {
    let (stored, name) = (door.studies.at(&address)?, file.strip_suffix(".flac").unwrap_or_default());
    let flac = tokio::task::block_in_place(|| door.studies.clip(&stored, name))?;
    Ok((
        [(header::CONTENT_TYPE, "audio/flac"), (header::CACHE_CONTROL, "private, max-age=86400, immutable")],
        flac,
    ))
}

async fn join(
    State(door): State<Arc<Door>>,
    Path((address, token)): Path<(String, String)>,
    body: Body<Listener>,
) -> Result<Json<Progress>, Refusal> {
    let Json(about) = body.map_err(|rejection| Refusal::of_json(rejection, MOST_BYTES))?;
    if token.len() != 32 || !token.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(Refusal::Invalid("a listener's token is 32 random hexadecimal digits".into()));
    }
    door.joins.check().map_err(|_| Refusal::TooFast)?;
    door.studies.join(&address, token, about).await.map(Json)
}

async fn answer(
    State(door): State<Arc<Door>>,
    Path((address, token, trial)): Path<(String, String, u32)>,
    body: Body<Answer>,
) -> Result<StatusCode, Refusal> {
    let Json(answer) = body.map_err(|rejection| Refusal::of_json(rejection, MOST_BYTES))?;
    door.answers.check().map_err(|_| Refusal::TooFast)?;
    door.studies.answer(&address, token, trial, answer).await.map(|()| StatusCode::NO_CONTENT)
}
