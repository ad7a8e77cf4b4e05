//! Made-up listeners, to put a test server under load. They take studies of five-point ratings.

use std::{sync::Barrier, thread};

use anyhow::{Result, ensure};
use cavatina_survey::{Group, Headphones, Listener, Progress, Sheet, Trial};
use ureq::{Agent, http::Request};

pub const LISTENER: Listener = Listener { group: Group::Lay, headphones: Headphones::Skipped };

/// One connection.
pub struct Client {
    agent: Agent,
    url: String,
    pub secret: String,
}

impl Client {
    /// Each request's path follows `url`.
    pub fn new(url: &str) -> Self {
        let agent = Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        Self { agent, url: url.into(), secret: String::new() }
    }

    /// The status and the body of the reply.
    pub fn send(&self, method: &str, path: &str, body: &[u8]) -> Result<(u16, String)> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = request
            .header("content-type", "application/json")
            .header("authorization", format!("Bearer {}", self.secret));
        let mut reply = self.agent.run(request.body(body)?)?;
        let text = reply.body_mut().with_config().lossy_utf8(true).read_to_string()?;
        Ok((reply.status().as_u16(), text))
    }

    pub fn put(&self, path: &str, value: &impl serde::Serialize) -> Result<(u16, String)> {
        self.send("PUT", path, &serde_json::to_vec(value)?)
    }

    pub fn sheet(&self) -> Result<Sheet> {
        Ok(serde_json::from_str(&self.send("GET", &format!("/{}", Sheet::PATH), b"")?.1)?)
    }

    /// Returns the listener's path, and how far they have come.
    pub fn join(&self, token: usize) -> Result<(String, Progress)> {
        let path = format!("/listeners/{token:032x}");
        let (status, body) = self.put(&path, &LISTENER)?;
        ensure!(status == 200, "{status}: {body}");
        Ok((path, serde_json::from_str(&body)?))
    }

    pub fn answer(&self, listener: &str, index: usize, trial: &Trial, grade: u8) -> Result<(u16, String)> {
        self.put(&format!("{listener}/answers/{index}"), &trial.answer(vec![vec![grade]; trial.scales.len()]))
    }
}

/// All join the study at `url`, and then all answer as fast as they can, each until done or until a request fails.
/// `on_saved` gets the token and the trial of each answer that the server has acknowledged.
pub fn listen(url: &str, listeners: usize, on_saved: impl Fn(usize, usize) + Sync) -> Result<()> {
    let (sheet, all_joined) = (Client::new(url).sheet()?, Barrier::new(listeners));
    let take = |token: usize| {
        let client = Client::new(url);
        let joined = client.join(token);
        all_joined.wait();
        let (path, Progress { number, .. }) = joined?;
        for (index, trial) in sheet.trials(number).iter().enumerate() {
            let (status, body) = client.answer(&path, index, trial, 1 + ((token + index) % 5) as u8)?;
            ensure!(status == 204, "{status}: {body}");
            on_saved(token, index);
        }
        Ok(())
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..listeners).map(|token| scope.spawn(move || take(token))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("a listener does not panic"))
    })
}
