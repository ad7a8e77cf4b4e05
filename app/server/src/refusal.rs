//! Why a request is not done, as a status and a sentence that the pages show.

use axum::{
    extract::rejection::{BytesRejection, JsonRejection},
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};

use crate::studies::MOST_LISTENERS;

#[derive(Debug)]
pub enum Refusal {
    NoSecret,
    NoStudy,
    NoSuch(&'static str),
    Preparing,
    Closed,
    Full,
    Invalid(String),
    TooLarge { most_bytes: usize },
    TooFast,
    Storage,
}

impl Refusal {
    pub fn of_json(rejection: JsonRejection, most_bytes: usize) -> Self {
        match rejection {
            JsonRejection::BytesRejection(rejection) => Self::of_body(rejection, most_bytes),
            other => Self::Invalid(other.body_text()),
        }
    }

    pub fn of_body(rejection: BytesRejection, most_bytes: usize) -> Self {
        match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => Self::TooLarge { most_bytes },
            _ => Self::Invalid(rejection.body_text()),
        }
    }
}

impl From<rusqlite::Error> for Refusal {
    fn from(error: rusqlite::Error) -> Self {
        eprintln!("error: the database failed: {error}");
        Self::Storage
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, text) = match self {
            Self::NoSecret => (StatusCode::UNAUTHORIZED, "That is not the organiser's secret".into()),
            Self::NoStudy => (StatusCode::GONE, "There is no listening test at this address".into()),
            Self::NoSuch(what) => (StatusCode::NOT_FOUND, format!("This listening test has no such {what}")),
            Self::Preparing => (StatusCode::SERVICE_UNAVAILABLE, "The clips are still being made".into()),
            Self::Closed => (StatusCode::FORBIDDEN, "This listening test takes no new listeners".into()),
            Self::Full => {
                (StatusCode::FORBIDDEN, format!("This listening test has its {MOST_LISTENERS} listeners"))
            }
            Self::Invalid(cause) => {
                (StatusCode::UNPROCESSABLE_ENTITY, format!("The server cannot use this: {cause}"))
            }
            Self::TooLarge { most_bytes } => {
                (StatusCode::PAYLOAD_TOO_LARGE, format!("This request may have up to {most_bytes} bytes"))
            }
            Self::TooFast => {
                (StatusCode::TOO_MANY_REQUESTS, "The server is getting too many requests".into())
            }
            Self::Storage => (StatusCode::INTERNAL_SERVER_ERROR, "The server cannot use its database".into()),
        };
        let mut response = (status, text).into_response();
        if matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from(1));
        }
        response
    }
}
