//! One listener's way through a study. Each change is stored in the browser first, and then sent until it is taken.

use std::collections::{BTreeMap, BTreeSet};

use cavatina_kit::{http::Failure, storage};
use cavatina_survey::{
    Answer, AnswerFile, Group, Headphones, Listener, Offer, Progress, Response, Sheet, Trial,
};
use gloo_file::Blob;
use leptos::{prelude::*, task::spawn_local};
use serde::{Deserialize, Serialize};

use crate::place::{Place, parsed, persist, unreadable};

/// Without a server to count listeners, each draws a number below this.
const NUMBERS_DRAWN: u32 = 1_000_000;

/// A trial that is under way.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// `None` is the practice.
    pub trial: Option<usize>,
    /// For each scale, a score for each clip.
    pub scores: Vec<Vec<Option<u8>>>,
    pub heard: BTreeSet<usize>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Saved {
    token: String,
    /// Chosen with the consent.
    group: Option<Group>,
    has_set_volume: bool,
    headphones: Option<Headphones>,
    number: Option<u32>,
    has_practised: bool,
    draft: Draft,
    answers: BTreeMap<usize, Answer>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    Closed,
    Consent,
    Volume,
    Headphones,
    Joining,
    Practice,
    Trial(usize),
    Finished,
}

#[derive(Clone, PartialEq)]
pub enum Delivery {
    Done,
    Sending,
    /// It is tried again and again.
    Waiting,
    Refused(String),
}

#[derive(Clone, Copy)]
pub struct Session {
    pub sheet: StoredValue<Sheet>,
    pub place: StoredValue<Place>,
    publication: i64,
    is_closed: bool,
    saved: RwSignal<Saved>,
    /// Whether the browser refuses to store it.
    pub is_forgetful: RwSignal<bool>,
    /// The trials that the server has; `None` until it has said.
    delivered: StoredValue<Option<BTreeSet<usize>>>,
    pub delivery: RwSignal<Delivery>,
}

impl Saved {
    fn new() -> Self {
        Self { token: format!("{:032x}", u128::from_le_bytes(cavatina_kit::random())), ..Self::default() }
    }

    fn listener(&self) -> Option<Listener> {
        Some(Listener { group: self.group?, headphones: self.headphones? })
    }
}

impl Session {
    pub fn open(place: Place, Offer { sheet, publication, is_closed }: Offer) -> Self {
        let session = Self {
            publication,
            is_closed,
            saved: RwSignal::new(Saved::new()),
            is_forgetful: RwSignal::new(false),
            sheet: StoredValue::new(sheet),
            place: StoredValue::new(place),
            delivered: StoredValue::new(None),
            delivery: RwSignal::new(Delivery::Done),
        };
        session.stored().into_iter().for_each(|stored| session.saved.set(stored));
        session.deliver();
        session
    }

    fn key(self) -> String {
        format!("cavatina.listener.{}.{}", self.sheet.read_value().id, self.publication)
    }

    fn stored(self) -> Option<Saved> {
        serde_json::from_str(&storage::load(&self.key())?).ok()
    }

    pub fn trials(self) -> Vec<Trial> {
        self.sheet.read_value().trials(self.saved.read().number.unwrap_or(0))
    }

    pub fn practice(self) -> Option<Trial> {
        self.sheet.read_value().practice(self.saved.read().number?)
    }

    pub fn step(self) -> Step {
        match &*self.saved.read() {
            Saved { number: None, .. } if self.is_closed => Step::Closed,
            Saved { group: None, .. } => Step::Consent,
            Saved { has_set_volume: false, .. } => Step::Volume,
            Saved { headphones: None, .. } => Step::Headphones,
            Saved { number: None, .. } => Step::Joining,
            Saved { has_practised: false, .. } if self.practice().is_some() => Step::Practice,
            Saved { answers, .. } => (0..self.trials().len())
                .find(|trial| !answers.contains_key(trial))
                .map_or(Step::Finished, Step::Trial),
        }
    }

    pub fn consent(self, group: Group) {
        self.change(|saved| saved.group = Some(group));
    }

    pub fn confirm_volume(self) {
        self.change(|saved| saved.has_set_volume = true);
    }

    pub fn begin(self, headphones: Headphones) {
        let drawn = u32::from_le_bytes(cavatina_kit::random()) % NUMBERS_DRAWN;
        let number = (!self.place.read_value().has_server()).then_some(drawn);
        self.change(|saved| {
            (saved.headphones, saved.number) =
                (saved.headphones.or(Some(headphones)), saved.number.or(number))
        });
        self.deliver();
    }

    pub fn draft(self) -> Draft {
        self.saved.read_untracked().draft.clone()
    }

    pub fn keep_draft(self, draft: Draft) {
        self.change(|saved| saved.draft = draft);
    }

    /// `trial` is `None` for the practice.
    pub fn answer(self, trial: Option<usize>, answer: Answer) {
        self.change(|saved| {
            (saved.draft, saved.has_practised) = (Draft::default(), true);
            if let Some(trial) = trial {
                saved.answers.entry(trial).or_insert(answer);
            }
        });
        self.deliver();
    }

    /// For the next person at this browser.
    pub fn start_afresh(self) {
        storage::store(&self.key(), None);
        self.delivered.set_value(None);
        self.saved.set(Saved::new());
    }

    pub fn download(self) {
        let saved = self.saved.get_untracked();
        let (Some(number), Some(listener)) = (saved.number, saved.listener()) else { return };
        let name = format!("answers-{}.json", &saved.token[..8]);
        let response = Response { number, listener, answers: saved.answers };
        let study = self.sheet.read_value().id.clone();
        let file = AnswerFile { format: Sheet::FORMAT, study, token: saved.token, response };
        let json = serde_json::to_string(&file).expect("answers hold only text and numbers");
        cavatina_kit::save(Blob::new_with_options(json.as_str(), Some("application/json")), &name);
    }

    fn change(self, change: impl FnOnce(&mut Saved)) {
        // Another tab may have gone on meanwhile, or have been the first to consent.
        let stored = self.stored().filter(|_| !self.is_forgetful.get_untracked());
        self.saved.update(|saved| {
            if let Some(stored) = stored.filter(|stored| stored.token == saved.token || saved.group.is_none())
            {
                *saved = stored;
            }
            change(saved);
        });
        let json = serde_json::to_string(&*self.saved.read_untracked()).ok();
        self.is_forgetful.set(!storage::store(&self.key(), json.as_deref()));
    }

    fn deliver(self) {
        let is_under_way = matches!(self.delivery.get_untracked(), Delivery::Sending | Delivery::Waiting);
        let can_send =
            self.place.read_value().has_server() && self.saved.read_untracked().listener().is_some();
        if is_under_way || !can_send {
            return;
        }
        self.delivery.set(Delivery::Sending);
        spawn_local(async move {
            let sent =
                persist(async || self.send_all().await, |_| self.delivery.set(Delivery::Waiting)).await;
            self.delivery
                .set(sent.map_or_else(|failure| Delivery::Refused(failure.text), |()| Delivery::Done));
        });
    }

    async fn send_all(self) -> Result<(), Failure> {
        let (place, saved) = (self.place.get_value(), self.saved.get_untracked());
        let path = format!("listeners/{}", saved.token);
        if self.delivered.read_value().is_none() {
            let Progress { number, answered } = parsed(place.put(&path, &saved.listener()).await?).await?;
            self.change(|saved| saved.number = saved.number.or(Some(number)));
            self.delivered.set_value(Some(answered.into_iter().collect()));
        }
        while let Some((trial, answer)) = self.next_to_send() {
            match place.put(&format!("{path}/answers/{trial}"), &answer).await {
                Ok(reply) if reply.status() == 204 => {}
                Ok(_) => return Err(unreadable()),
                // The server has been restored from a backup, and is told everything again.
                Err(failure)
                    if failure.status == Some(404)
                        && place.offer().await?.publication == self.publication =>
                {
                    self.delivered.set_value(None);
                    return Err(unreadable());
                }
                Err(failure) => return Err(failure),
            }
            self.delivered.write_value().get_or_insert_default().insert(trial);
        }
        Ok(())
    }

    fn next_to_send(self) -> Option<(usize, Answer)> {
        let (saved, delivered) = (self.saved.read_untracked(), self.delivered.read_value());
        let delivered = delivered.as_ref()?;
        saved
            .answers
            .iter()
            .find(|(trial, _)| !delivered.contains(trial))
            .map(|(&trial, answer)| (trial, answer.clone()))
    }
}
