//! Opens a MIDI file in place of the present song.

use cavatina_formats::midi;
use cavatina_protocol::{audio, compute::Order, files::Opened};
use cavatina_song::{Brief, Part, Task};
use leptos::{prelude::*, task::spawn_local};

use super::{Studio, Trouble, composer::Cue, worker::Helper};

/// The composer may add its own three.
const MOST_PARTS: usize = audio::MOST_PARTS - Part::TRIO.len();

#[derive(Clone, Copy, Default)]
pub struct Opening {
    /// The file that is being read.
    pub name: RwSignal<Option<String>>,
    reader: StoredValue<Option<Helper>, LocalStorage>,
}

impl Studio {
    pub fn open_file(self, file: gloo_file::File) {
        self.notices.clear(Trouble::Request);
        self.opening.reader.set_value(None);
        self.opening.name.set(Some(file.name()));
        // One byte past the limit is enough for the reader to refuse it.
        let start = file.slice(0, file.size().min(midi::MOST_BYTES as u64 + 1));
        spawn_local(async move {
            let reader = Helper::start("pkg/files.js", move |opened| self.file_opened(opened));
            match (gloo_file::futures::read_as_bytes(&start).await, reader) {
                (Ok(bytes), Ok(reader)) => {
                    reader.send(&bytes);
                    self.opening.reader.set_value(Some(reader));
                }
                (Err(error), _) => self.file_opened(Some(Err(error.to_string()))),
                (_, Err(_)) => self.file_opened(None),
            }
        });
    }

    fn file_opened(self, opened: Option<Opened>) {
        let Some(name) = self.opening.name.write().take() else { return };
        let refuse = |cause: &str| {
            self.notices.show(Trouble::Request, &format!("Cavatina cannot open {name}: {cause}"))
        };
        match opened {
            None => refuse("its reader could not be loaded. Check your connection"),
            Some(Err(cause)) => refuse(&cause),
            Some(Ok((song, _))) if song.tracks.len() > MOST_PARTS => {
                refuse(&format!("it has more than {MOST_PARTS} parts"))
            }
            Some(Ok((song, repairs))) => {
                self.selection.set(String::new());
                self.order(
                    Order { brief: Brief::default(), task: Task::Arrange(song), takes: 1 },
                    Cue::Rest(0.0),
                );
                if !repairs.is_empty() {
                    self.notices.show(Trouble::Request, &format!("In {name}, {}", repairs.join("; ")));
                }
            }
        }
    }
}
