//! The static files.

use std::{
    fs,
    hash::{DefaultHasher, Hasher},
    path::{Component, Path, PathBuf},
};

use axum::{
    Router,
    body::Bytes,
    extract::State,
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::get,
};
use percent_encoding::percent_decode_str;
use tower_http::compression::{CompressionLayer, DefaultPredicate, Predicate, predicate::NotForContentType};

#[derive(Clone)]
pub enum Site {
    /// Read at each request, so the files may change while the server runs.
    Folder(PathBuf),
    Embedded(fn(&str) -> Option<&'static [u8]>),
}

/// Weights, samples and fonts hardly shrink, and a stated length lets the page show progress.
pub(crate) fn compression() -> CompressionLayer<impl Predicate> {
    let worth_compressing = DefaultPredicate::new()
        .and(NotForContentType::const_new("application/octet-stream"))
        .and(NotForContentType::const_new("audio/"))
        .and(NotForContentType::const_new("font/"));
    CompressionLayer::new().compress_when(worth_compressing)
}

impl Site {
    pub(crate) fn router(self) -> Router {
        Router::new().fallback(get(respond)).with_state(self)
    }

    pub(crate) fn read(&self, path: &str) -> Option<Bytes> {
        let stays_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        match self {
            Self::Folder(folder) if stays_inside => fs::read(folder.join(path)).ok().map(Bytes::from),
            Self::Folder(_) => None,
            Self::Embedded(get) => get(path).map(Bytes::from_static),
        }
    }
}

async fn respond(State(site): State<Site>, uri: Uri, request: HeaderMap) -> Response {
    let path = percent_decode_str(uri.path()).decode_utf8_lossy();
    let path = Some(path.trim_start_matches('/')).filter(|path| !path.is_empty()).unwrap_or("index.html");
    let Some(bytes) = tokio::task::block_in_place(|| site.read(path)) else {
        return (StatusCode::NOT_FOUND, "There is no such file.").into_response();
    };

    // File names carry no version, so the browser asks each time whether its copy is still good.
    let mut hasher = DefaultHasher::new();
    hasher.write(&bytes);
    let tag = format!("W/\"{:x}\"", hasher.finish());
    let unchanged = request.get(header::IF_NONE_MATCH).is_some_and(|theirs| *theirs == tag);
    let caching = [(header::ETAG, tag), (header::CACHE_CONTROL, "no-cache".into())];
    if unchanged {
        return (StatusCode::NOT_MODIFIED, caching).into_response();
    }
    (caching, [(header::CONTENT_TYPE, content_type(path))], bytes).into_response()
}

fn content_type(path: &str) -> String {
    // The licence files have no extension.
    let extension = Path::new(path).extension().and_then(|extension| extension.to_str()).unwrap_or("txt");
    let mime = mime_guess::from_ext(extension).first_or_octet_stream();
    if mime.type_() == "text" { format!("{mime}; charset=utf-8") } else { mime.to_string() }
}
