//! Requests to the listening-test server.

use gloo_net::http::{Request, Response};

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// `None` if no answer came.
    pub status: Option<u16>,
    /// A sentence without its full stop.
    pub text: String,
}

impl Failure {
    pub fn is_passing(&self) -> bool {
        self.status.is_none_or(|status| matches!(status, 408 | 429 | 500..))
    }
}

impl From<gloo_net::Error> for Failure {
    fn from(_: gloo_net::Error) -> Self {
        Self { status: None, text: "The server cannot be reached".into() }
    }
}

pub async fn send(request: Result<Request, gloo_net::Error>) -> Result<Response, Failure> {
    let response = request?.send().await?;
    if response.ok() {
        return Ok(response);
    }
    // A proxy or another host answers with a page of its own.
    let is_sentence =
        response.headers().get("content-type").is_some_and(|kind| kind.starts_with("text/plain"));
    let text = response.text().await.ok().filter(|text| is_sentence && !text.is_empty());
    let status = response.status();
    Err(Failure {
        status: Some(status),
        text: text.unwrap_or(format!("The server answered with error {status}")),
    })
}
