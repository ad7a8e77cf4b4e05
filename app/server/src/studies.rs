//! The studies and their answers, as they are stored.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
    sync::{
        Arc, RwLock,
        atomic::{AtomicBool, Ordering},
    },
};

use cavatina_jobs::survey::Package;
use cavatina_survey::{AUDITION, Answer, Listener, Listing, Offer, Progress, Response, Study};
use rusqlite::{Connection, OptionalExtension, Row, params, types::Type};
use serde::{Serialize, de::DeserializeOwned};

use crate::{database::Database, refusal::Refusal};

pub const MOST_LISTENERS: u32 = 100_000;

pub struct Stored {
    id: i64,
    pub study: Study,
    most_trials: usize,
}

impl Stored {
    /// The row starts with the id and the definition.
    fn of(row: &Row) -> rusqlite::Result<Arc<Self>> {
        let study: Study = parsed(row, 1)?;
        Ok(Arc::new(Self { id: row.get(0)?, most_trials: study.sheet.most_trials(), study }))
    }
}

pub struct Studies {
    database: Database,
    /// By address. A study never changes.
    known: RwLock<HashMap<String, Arc<Stored>>>,
    pub is_preparing_audition: AtomicBool,
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("these types have only text and numbers for keys")
}

fn parsed<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}

fn number_of(connection: &Connection, study: i64, token: &str) -> rusqlite::Result<Option<u32>> {
    let mut query =
        connection.prepare_cached("SELECT number FROM listeners WHERE study = ? AND token = ?")?;
    query.query_row(params![study, token], |row| row.get(0)).optional()
}

impl Studies {
    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        let database = Database::open(folder)?;
        let stored = |row: &Row| Ok((row.get(2)?, Stored::of(row)?));
        let reader = database.reader()?;
        let known = reader
            .prepare("SELECT id, definition, address FROM studies")?
            .query_map([], stored)?
            .collect::<Result<_, _>>()?;
        Ok(Self { database, known: RwLock::new(known), is_preparing_audition: AtomicBool::new(false) })
    }

    pub fn at(&self, address: &str) -> Result<Arc<Stored>, Refusal> {
        let is_coming = address == AUDITION && self.is_preparing_audition.load(Ordering::SeqCst);
        let stored = self.known.read().expect("no holder panics").get(address).cloned();
        stored.ok_or(if is_coming { Refusal::Preparing } else { Refusal::NoStudy })
    }

    /// A study that is already at `address` stays as it is, so that sending one twice counts once.
    pub async fn add(&self, address: String, Package { study, clips }: Package) -> Result<(), Refusal> {
        let (name, definition) = (address.clone(), json(&study));
        let stored = self.database.write(move |connection| {
            let insert =
                "INSERT INTO studies (address, definition) VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING id";
            if let Some(id) =
                connection.query_row(insert, [&name, &definition], |row| row.get::<_, i64>(0)).optional()?
            {
                for (clip, flac) in clips {
                    connection.execute("INSERT INTO clips VALUES (?, ?, ?)", params![id, clip, flac])?;
                }
            }
            Ok(connection.query_row(
                "SELECT id, definition FROM studies WHERE address = ?",
                [name],
                Stored::of,
            )?)
        });
        let stored = stored.await?;
        self.known.write().expect("no holder panics").insert(address, stored);
        Ok(())
    }

    pub async fn remove(&self, address: &str) -> Result<(), Refusal> {
        let id = self.at(address)?.id;
        self.database
            .write(move |connection| Ok(connection.execute("DELETE FROM studies WHERE id = ?", [id])?))
            .await?;
        self.known.write().expect("no holder panics").remove(address);
        Ok(())
    }

    pub async fn set_open(&self, address: &str, is_open: bool) -> Result<(), Refusal> {
        let (id, update) = (self.at(address)?.id, "UPDATE studies SET is_open = ? WHERE id = ?");
        self.database
            .write(move |connection| Ok(connection.execute(update, params![is_open, id]).map(drop)?))
            .await
    }

    /// A token that is known gets its number back, and the trials that it has answered.
    pub async fn join(&self, address: &str, token: String, about: Listener) -> Result<Progress, Refusal> {
        let study = self.at(address)?.id;
        let work = move |connection: &Connection| {
            if let Some(number) = number_of(connection, study, &token)? {
                let mut query = connection
                    .prepare_cached("SELECT trial FROM answers WHERE study = ? AND listener = ?")?;
                let answered =
                    query.query_map(params![study, number], |row| Ok(row.get::<_, u32>(0)? as usize))?;
                return Ok(Progress { number, answered: answered.collect::<Result<_, _>>()? });
            }
            let query = "SELECT is_open, (SELECT coalesce(max(number) + 1, 0) FROM listeners WHERE study = ?1) \
                         FROM studies WHERE id = ?1";
            match connection.prepare_cached(query)?.query_row([study], |row| row.try_into()).optional()? {
                None => Err(Refusal::NoStudy),
                Some((false, _)) => Err(Refusal::Closed),
                Some((true, MOST_LISTENERS..)) => Err(Refusal::Full),
                Some((true, number)) => {
                    let mut insert =
                        connection.prepare_cached("INSERT INTO listeners VALUES (?, ?, ?, ?)")?;
                    insert.execute(params![study, number, token, json(&about)])?;
                    Ok(Progress { number, answered: Vec::new() })
                }
            }
        };
        self.database.write(work).await
    }

    /// A trial's first answer stands.
    pub async fn answer(
        &self,
        address: &str,
        token: String,
        trial: u32,
        answer: Answer,
    ) -> Result<(), Refusal> {
        let stored = self.at(address)?;
        stored.study.sheet.check(&answer).map_err(|cause| Refusal::Invalid(cause.to_string()))?;
        if trial as usize >= stored.most_trials {
            return Err(Refusal::Invalid(format!("there is no trial {trial}")));
        }
        let work = move |connection: &Connection| {
            let number = number_of(connection, stored.id, &token)?.ok_or(Refusal::NoSuch("listener"))?;
            let mut insert = connection
                .prepare_cached("INSERT INTO answers VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING")?;
            Ok(insert.execute(params![stored.id, number, trial, json(&answer)]).map(drop)?)
        };
        self.database.write(work).await
    }

    /// This and the readers below block.
    pub fn offer(&self, stored: &Stored) -> Result<Offer, Refusal> {
        let query = "SELECT NOT is_open FROM studies WHERE id = ?";
        let is_closed = self.database.reader()?.query_row(query, [stored.id], |row| row.get(0)).optional()?;
        Ok(Offer {
            sheet: stored.study.sheet.clone(),
            publication: stored.id,
            is_closed: is_closed.ok_or(Refusal::NoStudy)?,
        })
    }

    pub fn package(&self, stored: &Stored) -> Result<Package, Refusal> {
        let clips = stored.study.sheet.clips().map(|clip| Ok((clip.clone(), self.clip(stored, clip)?)));
        Ok(Package { clips: clips.collect::<Result<_, Refusal>>()?, study: stored.study.clone() })
    }

    pub fn clip(&self, stored: &Stored, name: &str) -> Result<Vec<u8>, Refusal> {
        let query = "SELECT flac FROM clips WHERE study = ? AND name = ?";
        let flac = self.database.reader()?.query_row(query, params![stored.id, name], |row| row.get(0));
        flac.optional()?.ok_or(Refusal::NoSuch("clip"))
    }

    pub fn responses(&self, stored: &Stored) -> Result<Vec<Response>, Refusal> {
        let reader = self.database.reader()?;
        let mut query = reader.prepare(
            "SELECT number, about, trial, answer FROM listeners LEFT JOIN answers \
             ON answers.study = listeners.study AND listener = number WHERE listeners.study = ? ORDER BY number",
        )?;
        let (mut rows, mut responses) = (query.query([stored.id])?, Vec::<Response>::new());
        while let Some(row) = rows.next()? {
            let number = row.get(0)?;
            if responses.last().is_none_or(|latest| latest.number != number) {
                responses.push(Response { number, listener: parsed(row, 1)?, answers: BTreeMap::new() });
            }
            if let (Some(trial), Some(latest)) = (row.get::<_, Option<u32>>(2)?, responses.last_mut()) {
                latest.answers.insert(trial as usize, parsed(row, 3)?);
            }
        }
        Ok(responses)
    }

    /// The newest first.
    pub fn listings(&self) -> Result<Vec<Listing>, Refusal> {
        let reader = self.database.reader()?;
        let mut query = reader.prepare(
            "SELECT address, is_open, (SELECT count(*) FROM listeners WHERE study = id), \
             (SELECT count(*) FROM answers WHERE study = id) FROM studies ORDER BY id DESC",
        )?;
        let rows: Vec<(String, _, _, _)> =
            query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        let listings = rows.into_iter().filter_map(|(address, is_open, listeners, answers)| {
            let questions = self.at(&address).ok()?.study.sheet.questions.clone();
            Some(Listing {
                address,
                title: questions.title,
                method: questions.method,
                is_open,
                listeners,
                answers,
            })
        });
        Ok(listings.collect())
    }
}
