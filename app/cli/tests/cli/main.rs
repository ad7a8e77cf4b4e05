//! The program as a user runs it, with its built-in weights and instruments.

mod compose;
mod models;
mod rework;
mod serve;
mod sound;
mod steering;
mod survey;

use std::{fs, path::PathBuf, process::Command};

use cavatina_formats::{audio::AudioReader, midi};
use cavatina_song::Song;
use tempfile::TempDir;

/// An empty folder to run in.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The exit code, and both outputs.
    fn attempt(&self, arguments: &str) -> (Option<i32>, String, String) {
        let mut program = Command::new(env!("CARGO_BIN_EXE_cavatina"));
        let output = program.current_dir(&self.0).args(arguments.split(' ')).output().unwrap();
        (
            output.status.code(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let (code, out, errors) = self.attempt(arguments);
        assert_eq!(code, Some(0), "{arguments}: {errors}");
        out + &errors
    }

    /// The command must fail with this in its message, and leave the folder as it was.
    #[track_caller]
    fn refuses(&self, arguments: &str, cause: &str) {
        let before = self.contents();
        let (code, _, errors) = self.attempt(arguments);
        assert!(matches!(code, Some(1 | 2)) && errors.contains(cause), "{arguments}: {code:?}, {errors}");
        assert!(self.contents() == before, "{arguments} changed the folder");
    }

    fn contents(&self) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let mut paths: Vec<PathBuf> =
            fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths.into_iter().map(|path| (path.clone(), fs::read(path).ok())).collect()
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn song(&self, name: &str) -> Song {
        midi::read(&self.bytes(name)).unwrap().song
    }

    /// Composes with the seeds from 0 up.
    fn songs(&self, count: usize, options: &str) -> Vec<Song> {
        self.run(format!("compose --out songs --count {count} --seed 0 {options}").trim_end());
        (0..count).map(|seed| self.song(&format!("songs/cavatina-{seed}.mid"))).collect()
    }

    /// The sample rate, and the left and right channel.
    fn sound(&self, name: &str) -> (usize, [Vec<f32>; 2]) {
        let mut reader = AudioReader::new(fs::File::open(self.path(name)).unwrap()).unwrap();
        assert_eq!(reader.channels(), 2);
        let mut frames = Vec::new();
        while let Some(more) = reader.read().unwrap() {
            frames.extend_from_slice(more);
        }
        (
            reader.sample_rate() as usize,
            [0, 1].map(|ear| frames.iter().skip(ear).step_by(2).copied().collect()),
        )
    }
}
