//! SQLite. One thread writes: it commits whatever is waiting as one transaction, and only then acknowledges it.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{Receiver, SyncSender, sync_channel},
    thread,
};

use anyhow::{Result, ensure};
use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use rusqlite_migration::{M, Migrations, SchemaVersion};
use tokio::sync::oneshot;

use crate::refusal::Refusal;

const FILE: &str = "studies.sqlite";
/// Only ever added to.
const MIGRATIONS: [&str; 1] = [include_str!("migrations/1.sql")];
const MOST_WAITING: usize = 20_000;

/// Does its work, and returns whether that is to be kept and what to do once the commit is known.
type Write = Box<dyn FnOnce(&Connection) -> (bool, Acknowledge) + Send>;
type Acknowledge = Box<dyn FnOnce()>;

pub struct Database {
    path: PathBuf,
    writes: SyncSender<Write>,
}

impl Database {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let mut connection = Connection::open(&path)?;
        // FULL waits for the disk at each commit, so that an answer also outlasts a power cut.
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;",
        )?;
        let migrations = Migrations::new(MIGRATIONS.map(M::up).into());
        let is_later = matches!(migrations.current_version(&connection)?, SchemaVersion::Outside(_));
        ensure!(!is_later, "{FILE} comes from a later version of Cavatina");
        migrations.to_latest(&mut connection)?;
        let (writes, waiting) = sync_channel(MOST_WAITING);
        thread::spawn(move || {
            while let Ok(first) = waiting.recv() {
                if let Err(error) = commit(&mut connection, first, &waiting) {
                    eprintln!("error: cannot save to the database: {error}");
                }
            }
        });
        Ok(Self { path, writes })
    }

    /// All of `work` is on the disk when this succeeds, and none of it when it fails.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (reply, outcome) = oneshot::channel();
        let write: Write = Box::new(move |connection| {
            let result = work(connection);
            (result.is_ok(), Box::new(move || _ = reply.send(result)))
        });
        self.writes.try_send(write).map_err(|_| Refusal::TooFast)?;
        outcome.await.map_err(|_| Refusal::Storage)?
    }

    /// A connection of its own, so that a long read holds up no answer. It blocks.
    pub fn reader(&self) -> rusqlite::Result<Connection> {
        Connection::open_with_flags(
            &self.path,
            OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        )
    }
}

fn commit(connection: &mut Connection, first: Write, waiting: &Receiver<Write>) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let run = |sql| transaction.prepare_cached(sql)?.execute([]);
    let mut acknowledgements = Vec::new();
    for write in [first].into_iter().chain(waiting.try_iter().take(MOST_WAITING)) {
        run("SAVEPOINT one")?;
        let (is_kept, acknowledge) = write(&transaction);
        if !is_kept {
            run("ROLLBACK TO one")?;
        }
        run("RELEASE one")?;
        acknowledgements.push(acknowledge);
    }
    transaction.commit()?;
    acknowledgements.into_iter().for_each(|acknowledge| acknowledge());
    Ok(())
}
