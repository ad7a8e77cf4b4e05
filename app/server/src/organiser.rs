//! What needs the organiser's secret: making, closing and deleting studies, and reading results.

use std::sync::Arc;

use axum::{
    Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Path, Request, State, rejection::BytesRejection},
    http::{HeaderValue, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, put},
};
use cavatina_jobs::survey::Package;
use cavatina_survey::{Listing, analysis::Analysis, ratings::Ratings, report::Output};
use tokio::task::block_in_place;

use crate::{refusal::Refusal, secret::Secret, studies::Studies};

type Shared = State<Arc<Studies>>;

pub fn router(studies: Arc<Studies>, secret: Secret) -> Router {
    Router::new()
        .route("/studies", get(list).post(add).layer(DefaultBodyLimit::max(Package::MOST_BYTES)))
        .route("/studies/{address}", get(download).delete(remove))
        .route("/studies/{address}/open", put(set_open))
        .route("/studies/{address}/results/{file}", get(results))
        .route_layer(middleware::from_fn_with_state(Arc::new(secret), admit))
        .with_state(studies)
}

/// Runs before any of a body is read.
async fn admit(State(secret): State<Arc<Secret>>, request: Request, next: Next) -> Response {
    let given = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    if !given.is_some_and(|given| secret.is(given)) {
        return Refusal::NoSecret.into_response();
    }
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

async fn list(State(studies): Shared) -> Result<Json<Vec<Listing>>, Refusal> {
    block_in_place(|| studies.listings()).map(Json)
}

/// Takes a study file, and answers with the study's address.
async fn add(State(studies): Shared, body: Result<Bytes, BytesRejection>) -> Result<String, Refusal> {
    let body = body.map_err(|rejection| Refusal::of_body(rejection, Package::MOST_BYTES))?;
    let package =
        block_in_place(move || Package::read(&body)).map_err(|cause| Refusal::Invalid(cause.to_string()))?;
    let address = package.study.sheet.id.clone();
    studies.add(address.clone(), package).await.map(|()| address)
}

async fn download(State(studies): Shared, Path(address): Path<String>) -> Result<Vec<u8>, Refusal> {
    block_in_place(|| Ok(studies.package(&*studies.at(&address)?)?.into_bytes()))
}

async fn remove(State(studies): Shared, Path(address): Path<String>) -> Result<StatusCode, Refusal> {
    studies.remove(&address).await.map(|()| StatusCode::NO_CONTENT)
}

async fn set_open(
    State(studies): Shared,
    Path(address): Path<String>,
    Json(is_open): Json<bool>,
) -> Result<StatusCode, Refusal> {
    studies.set_open(&address, is_open).await.map(|()| StatusCode::NO_CONTENT)
}

async fn results(
    State(studies): Shared,
    Path((address, file)): Path<(String, String)>,
) -> Result<Response, Refusal> {
    let (stored, output) =
        (studies.at(&address)?, file.parse::<Output>().map_err(|_| Refusal::NoSuch("file"))?);
    block_in_place(|| {
        let ratings = Ratings::of_study(&stored.study, &studies.responses(&stored)?);
        Ok(([(header::CONTENT_TYPE, output.content_type())], output.of(&Analysis::of(&ratings), ""))
            .into_response())
    })
}
