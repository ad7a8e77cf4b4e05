//! Where the study lies: on a server, or beside the page in a static folder.

use cavatina_kit::http::{Failure, send};
use cavatina_survey::{AUDITION, Offer, Sheet};
use gloo_net::http::{Request, Response};
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::{document, window};
use serde::{Serialize, de::DeserializeOwned};
use web_sys::{AbortSignal, UrlSearchParams};

/// A connection that has silently died would otherwise hold back every later answer.
const PATIENCE_MILLISECONDS: u32 = 15_000;
const DOWNLOAD_MILLISECONDS: u32 = 180_000;

#[derive(Clone)]
pub struct Place {
    /// Empty for a static folder.
    prefix: String,
}

impl Place {
    pub fn of_page() -> Self {
        if document().body().is_some_and(|body| body.has_attribute("data-static")) {
            return Self { prefix: String::new() };
        }
        let query = window().location().search().and_then(|query| UrlSearchParams::new_with_str(&query));
        let address = query.ok().and_then(|query| query.get("study")).unwrap_or(AUDITION.into());
        Self { prefix: format!("api/studies/{}/", address.replace(|c: char| !c.is_ascii_alphanumeric(), "")) }
    }

    pub fn has_server(&self) -> bool {
        !self.prefix.is_empty()
    }

    pub async fn get(&self, path: &str) -> Result<Response, Failure> {
        let deadline = AbortSignal::timeout_with_u32(DOWNLOAD_MILLISECONDS);
        send(Request::get(&format!("{}{path}", self.prefix)).abort_signal(Some(&deadline)).build()).await
    }

    pub async fn offer(&self) -> Result<Offer, Failure> {
        parsed(self.get(Sheet::PATH).await?).await
    }

    pub async fn put(&self, path: &str, body: &impl Serialize) -> Result<Response, Failure> {
        let request =
            Request::put(&format!("{}{path}", self.prefix)).header("content-type", "application/json");
        let request = request.abort_signal(Some(&AbortSignal::timeout_with_u32(PATIENCE_MILLISECONDS)));
        send(request.body(serde_json::to_string(body).expect("answers hold only text and numbers"))).await
    }
}

/// A network's log-in page may answer in the server's place, so what cannot be read counts as no answer.
pub async fn parsed<T: DeserializeOwned>(response: Response) -> Result<T, Failure> {
    serde_json::from_str(&response.text().await?).map_err(|_| unreadable())
}

pub fn unreadable() -> Failure {
    Failure { status: None, text: "The server's answer cannot be read".into() }
}

/// Tries until it works or is refused for good, and tells `waiting` of each failure that may pass.
pub async fn persist<T>(
    attempt: impl AsyncFn() -> Result<T, Failure>,
    waiting: impl Fn(&Failure),
) -> Result<T, Failure> {
    let mut pause = 500;
    loop {
        match attempt().await {
            Err(failure) if failure.is_passing() => waiting(&failure),
            outcome => return outcome,
        }
        TimeoutFuture::new(pause).await;
        pause = (pause + 250).min(4_000);
    }
}
