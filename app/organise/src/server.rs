//! The organiser's side of the server, if the site has one.

use std::time::Duration;

use cavatina_kit::http::{Failure, send};
use cavatina_survey::{Listing, report::Output};
use gloo_net::http::{Method, RequestBuilder, Response};
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::JsValue;
use web_sys::Blob;

/// Kept for this tab only, since listeners may use the same browser.
const SECRET: &str = "cavatina.secret";
const POLL_EVERY: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Unknown,
    Absent,
    Locked,
    Open,
}

#[derive(Clone, Copy)]
pub struct Server {
    pub secret: RwSignal<String>,
    pub access: RwSignal<Access>,
    pub listings: RwSignal<Vec<Listing>>,
    pub is_unreachable: RwSignal<bool>,
}

impl Server {
    /// The secret may follow the page's address, after a `#`.
    pub fn connect() -> Self {
        let server = Self {
            secret: RwSignal::default(),
            access: RwSignal::new(Access::Unknown),
            listings: RwSignal::default(),
            is_unreachable: RwSignal::new(false),
        };
        let take_secret = move || {
            let given =
                window().location().hash().ok().and_then(|hash| Some(hash.strip_prefix('#')?.to_owned()));
            _ = window().history().and_then(|history| {
                history.replace_state_with_url(&JsValue::NULL, "", Some("organise.html"))
            });
            let kept = || window().session_storage().ok()??.get_item(SECRET).ok()?;
            server.unlock(&given.or_else(kept).unwrap_or_default());
        };
        take_secret();
        window_event_listener(leptos::ev::hashchange, move |_| take_secret());
        let poll = move || {
            if matches!(server.access.get(), Access::Unknown | Access::Open) && !document().hidden() {
                spawn_local(server.refresh());
            }
        };
        set_interval(poll, POLL_EVERY);
        server
    }

    pub fn unlock(self, secret: &str) {
        let secret = secret.replace(|c: char| !c.is_ascii_graphic(), "");
        if let Ok(Some(storage)) = window().session_storage() {
            _ = storage.set_item(SECRET, &secret);
        }
        spawn_local(async move {
            *self.secret.write_untracked() = secret;
            self.refresh().await;
            self.secret.notify();
        });
    }

    async fn call(self, method: Method, path: &str, body: Option<JsValue>) -> Result<Response, Failure> {
        let request = RequestBuilder::new(&format!("api/studies{path}")).method(method);
        let request = request.header("authorization", &format!("Bearer {}", self.secret.get_untracked()));
        match body {
            Some(body) if body.is_string() => {
                send(request.header("content-type", "application/json").body(body)).await
            }
            Some(body) => send(request.body(body)).await,
            None => send(request.build()).await,
        }
    }

    async fn refresh(self) {
        let listed = async { Ok::<_, Failure>(self.call(Method::GET, "", None).await?.text().await?) }.await;
        self.is_unreachable.set(listed.as_ref().is_err_and(Failure::is_passing));
        let access = match listed.map(|json| serde_json::from_str(&json)) {
            Ok(Ok(listings)) => {
                self.listings.set(listings);
                Access::Open
            }
            Err(failure) if failure.is_passing() => return,
            Err(Failure { status: Some(401), .. }) => Access::Locked,
            _ => Access::Absent,
        };
        if self.access.get_untracked() != access {
            self.access.set(access);
        }
    }

    async fn change(self, method: Method, path: &str, body: Option<JsValue>) -> Result<(), String> {
        self.call(method, path, body).await.map_err(|failure| failure.text)?;
        self.refresh().await;
        Ok(())
    }

    pub async fn publish(self, study: Blob) -> Result<(), String> {
        self.change(Method::POST, "", Some(study.into())).await
    }

    pub async fn set_open(self, address: String, is_open: bool) -> Result<(), String> {
        self.change(Method::PUT, &format!("/{address}/open"), Some(is_open.to_string().into())).await
    }

    pub async fn delete(self, address: String) -> Result<(), String> {
        self.change(Method::DELETE, &format!("/{address}"), None).await
    }

    pub async fn study_file(self, address: &str) -> Result<Vec<u8>, String> {
        let bytes = async { Ok(self.call(Method::GET, &format!("/{address}"), None).await?.binary().await?) };
        bytes.await.map_err(|failure: Failure| failure.text)
    }

    pub async fn results(self, address: &str, output: Output) -> Result<String, String> {
        let text = async {
            Ok(self.call(Method::GET, &format!("/{address}/results/{output}"), None).await?.text().await?)
        };
        text.await.map_err(|failure: Failure| failure.text)
    }
}
