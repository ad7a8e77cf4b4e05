use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
    sync::Mutex,
};

use cavatina_crowd::{Client, LISTENER};
use cavatina_formats::audio::WavWriter;

use super::*;

/// It is killed when dropped.
struct Server {
    process: Mutex<Child>,
    studies: String,
    organiser: Client,
}

impl Server {
    fn start(desk: &Desk) -> Self {
        let mut program = Command::new(env!("CARGO_BIN_EXE_cavatina"));
        program.current_dir(&desk.0).args(["serve", "--port", "0", "--data", "data"]).stdout(Stdio::piped());
        let (mut process, mut line) = (program.spawn().unwrap(), String::new());
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let studies = format!("{}api/studies", line.split_whitespace().last().unwrap());
        let mut organiser = Client::new(&studies);
        organiser.secret = String::from_utf8(desk.bytes("data/secret")).unwrap().trim().into();
        Self { process: process.into(), studies, organiser }
    }

    /// A study of so many clips. Returns its path.
    fn publish(&self, desk: &Desk, clips: usize) -> String {
        fs::create_dir(desk.path("secretname")).unwrap();
        for clip in 0..clips {
            let file = fs::File::create(desk.path(&format!("secretname/{clip}.wav"))).unwrap();
            let mut wav = WavWriter::<_, 1>::new(file, 8000).unwrap();
            wav.write([&[0.5, 0.0, -0.5, 0.0].repeat(1000)]).unwrap();
            wav.finish().unwrap();
        }
        desk.run("survey new secretname --out a.study");
        format!("/{}", self.organiser.send("POST", "", &desk.bytes("a.study")).unwrap().1)
    }

    fn client(&self, study: &str) -> Client {
        Client::new(&format!("{}{study}", self.studies))
    }

    fn kill(&self) {
        let mut process = self.process.lock().unwrap();
        process.kill().and_then(|()| process.wait()).unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

#[test]
fn every_acknowledged_answer_survives_kill_9_under_load() {
    let desk = Desk::new();
    let server = Server::start(&desk);
    let (study, saved) = (server.publish(&desk, 60), Mutex::new(Vec::new()));

    let outcome = cavatina_crowd::listen(&format!("{}{study}", server.studies), 100, |token, trial| {
        let mut saved = saved.lock().unwrap();
        saved.push((token, trial));
        if saved.len() == 2000 {
            server.kill();
        }
    });

    let (saved, again) = (saved.into_inner().unwrap(), Server::start(&desk));
    assert!(outcome.is_err() && (2000..6000).contains(&saved.len()), "the kill came amid the answers");
    let client = again.client(&study);
    let answered: Vec<Vec<usize>> = (0..100).map(|token| client.join(token).unwrap().1.answered).collect();
    assert!(saved.iter().all(|(token, trial)| answered[*token].contains(trial)));
    assert_eq!(again.organiser.secret, server.organiser.secret);
}

#[test]
fn sending_twice_counts_once_and_a_wrong_answer_is_refused_with_its_cause() {
    let desk = Desk::new();
    let server = Server::start(&desk);
    let study = server.publish(&desk, 2);
    let client = server.client(&study);
    let ((path, first), (_, second)) = (client.join(9).unwrap(), client.join(9).unwrap());
    let trials = client.sheet().unwrap().trials(first.number);

    let statuses = [(0, 4), (0, 2), (1, 3)]
        .map(|(place, grade)| client.answer(&path, place, &trials[0], grade).unwrap().0);

    assert_eq!((statuses, first), ([204; 3], second));
    for (reply, status, cause) in [
        (client.answer(&path, 1, &trials[1], 6), 422, "do not fit"),
        (client.answer(&path, 2, &trials[0], 3), 422, "no trial 2"),
        (client.answer("/listeners/unknown", 0, &trials[0], 3), 404, "no such listener"),
        (client.put("/listeners/short", &LISTENER), 422, "32 random"),
        (client.put(&path, &"a".repeat(20_000)), 413, "16384 bytes"),
        (server.organiser.send("POST", "", b"no study"), 422, "not a study file"),
    ] {
        let reply = reply.unwrap();
        assert!(reply.0 == status && reply.1.contains(cause), "{reply:?}");
    }
    assert_eq!(server.organiser.send("POST", "", &desk.bytes("a.study")).unwrap().1, study[1..]);
    let ratings = server.organiser.send("GET", &format!("{study}/results/ratings.csv"), b"").unwrap().1;
    assert!(
        ratings.lines().count() == 2 && ratings.ends_with(",secretname,Quality,4,skipped,no,\n"),
        "{ratings}"
    );
}

#[test]
fn only_the_secret_makes_closes_deletes_or_reads_a_study_and_nothing_stored_is_an_address() {
    let desk = Desk::new();
    let server = Server::start(&desk);
    let study = server.publish(&desk, 2);
    let (listener, mut stranger) = (server.client(&study), server.client(""));
    listener.join(1).unwrap();
    let [open, results] = ["open", "results/ratings.csv"].map(|path| format!("{study}/{path}"));

    for secret in ["", "0123456789abcdef0123456789abcdef"] {
        stranger.secret = secret.into();
        for (method, path) in [
            ("GET", ""),
            ("POST", ""),
            ("GET", &study),
            ("DELETE", &study),
            ("PUT", &open),
            ("GET", &results),
        ] {
            assert_eq!(stranger.send(method, path, b"").unwrap().0, 401, "{method} {path}");
        }
    }

    assert!(!listener.send("GET", "/sheet.json", b"").unwrap().1.contains("secretname"));
    let stored = ["data/studies.sqlite", "data/studies.sqlite-wal"].map(|file| desk.bytes(file)).concat();
    assert!(!String::from_utf8_lossy(&stored).contains("127.0.0.1"));
    server.organiser.put(&open, &false).unwrap();
    assert!(
        listener.join(2).unwrap_err().to_string().contains("no new listeners") && listener.join(1).is_ok()
    );
    server.organiser.send("DELETE", &study, b"").unwrap();
    assert_eq!(Server::start(&desk).client(&study).send("GET", "/sheet.json", b"").unwrap().0, 410);
}

#[test]
fn a_flood_of_joins_is_told_to_wait_after_more_than_any_classroom() {
    let desk = Desk::new();
    let server = Server::start(&desk);
    let client = server.client(&server.publish(&desk, 1));

    let refused =
        (0..100_000).find_map(|attempt| Some((attempt, client.join(0).err()?.to_string()))).unwrap();

    assert!(refused.0 >= 5000 && refused.1.starts_with("429"), "{refused:?}");
}

#[test]
fn a_database_from_a_later_version_is_left_alone() {
    let desk = Desk::new();
    fs::create_dir(desk.path("data")).unwrap();
    rusqlite::Connection::open(desk.path("data/studies.sqlite"))
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();

    desk.refuses("serve --port 0 --data data", "later version");
}
