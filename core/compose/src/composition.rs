//! A song being composed. Dropping it cancels the work.

use cavatina_models::{kernels::simd::Simd, lstm::Lstm};
use cavatina_song::{Brief, BriefError, Events, Note, Part, Passage, Song, Task, Tick};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{
    Predictor,
    band::Band,
    grid::{self, Cell},
    passage,
    plan::{Commission, Script},
    songbook::Songbook,
    tokens::Score,
    writer::Writer,
};

/// What the composer knows besides its network.
#[derive(Clone, Copy)]
pub struct Knowledge<'a> {
    pub songbook: &'a Songbook,
    /// Only a brief with that guide needs it.
    pub dqn: Option<&'a Lstm<Simd>>,
}

pub struct Composition<'a, P> {
    /// At first the key, the tempo, the sections and the empty tracks. Each bar is appended to it.
    pub song: Song,
    pub predictor: &'a mut P,
    commission: Commission,
    kept: Song,
    /// For each track of the trio, the kept notes that ring into what is written.
    held: [Vec<Note>; 3],
    cells: Vec<Cell>,
    cells_written: usize,
    writer: Writer<'a>,
    band: Band,
}

impl<'a, P: Predictor> Composition<'a, P> {
    pub fn start(
        brief: &Brief,
        task: Task,
        knowledge: Knowledge<'a>,
        predictor: &'a mut P,
    ) -> Result<Self, BriefError> {
        let mut seeds = Pcg64Mcg::seed_from_u64(brief.seed);
        // Each stage has its own draws, so that naming the form that a seed chose changes nothing else.
        let [mut for_form, mut for_script, for_notes, for_band] =
            [(); 4].map(|()| Pcg64Mcg::seed_from_u64(seeds.random()));
        let commission = Commission::new(brief, task, &knowledge.songbook.forms, &mut for_form)?;
        let cells = grid::cells(&commission.song, commission.end);
        let script = Script::new(brief, &commission, &cells, &knowledge.songbook.habits, &mut for_script);
        let kept = commission.kept();
        let mut song = Song { length: 0, chords: Vec::new(), ..kept.clone() };
        song.tracks.iter_mut().for_each(|track| track.events = Events::default());
        let start = commission.ticks.start;
        let held = [0, 1, 2].map(|track| {
            Note::starting(&kept.tracks[track].events.notes, &(0..start))
                .iter()
                .copied()
                .filter(|note| note.end() > start)
                .collect()
        });
        predictor.restart();
        let (writer, band) = (Writer::new(script, brief, knowledge, for_notes), Band::new(for_band));
        Ok(Self { song, predictor, commission, kept, held, cells, cells_written: 0, writer, band })
    }

    /// The length that the song will have.
    pub fn length(&self) -> Tick {
        self.kept.length
    }

    /// What was assumed about the given song.
    pub fn remarks(&self) -> &[String] {
        &self.commission.remarks
    }

    pub fn bars(&self) -> usize {
        self.cells.last().map_or(0, |cell| cell.bar + 1)
    }

    /// The tokens so far, as the network read them.
    pub fn score(&self) -> &Score {
        self.writer.cursor.score()
    }

    pub async fn next_bar(&mut self) -> Option<Passage> {
        let Cell { bar, ticks, .. } = self.cells.get(self.cells_written)?.clone();
        let mut passage =
            Passage { tracks: vec![Events::default(); self.song.tracks.len()], ..Passage::default() };
        let mut coming = None;
        while let Some(cell) = self.cells.get(self.cells_written).filter(|cell| cell.bar == bar) {
            let place = self.writer.write_bar(self.predictor).await?;
            let (cursor, written) = (&self.writer.cursor, &self.writer.cursor.score().bars[place]);
            for (track, part) in Part::TRIO.into_iter().enumerate() {
                let open = self.commission.ticks_of(part);
                if open.contains(&cell.ticks.start) {
                    let mut events = passage::events(written, cell, track, open.end);
                    // A kept note may be held for longer than the network can see. Striking its key would end it.
                    let clashes =
                        |note: &Note, held: &Note| note.start < held.end() && note.pitch == held.pitch;
                    events.notes.retain(|note| !self.held[track].iter().any(|held| clashes(note, held)));
                    passage.tracks[track].merge(events);
                }
            }
            for change in passage::chords(written, cell) {
                if passage.chords.last().or(self.song.chords.last()).map(|last| last.chord)
                    != Some(change.chord)
                {
                    passage.chords.push(change);
                }
            }
            coming = cursor.next_chord(place, cell.steps - 1).and_then(|(event, _)| event.chord());
            coming = coming.map(|chord| chord.transposed(written.plan.transposition.unwrap_or(0)));
            passage.end = cell.ticks.end;
            self.cells_written += 1;
        }
        let (whole_bar, is_last) = (ticks.start..passage.end, self.cells_written == self.cells.len());
        for (events, track) in passage.tracks.iter_mut().zip(&self.kept.tracks) {
            events.merge(track.events.during(&(ticks.start..if is_last { Tick::MAX } else { passage.end })));
        }
        if is_last {
            passage.end = self.length();
        }
        self.song.append(passage.clone());

        for part in [Part::Bass, Part::Drums] {
            if let Some(track) =
                self.song.track_of(part).filter(|_| self.commission.ticks_of(part).contains(&ticks.start))
            {
                let events = self.band.play(part, &self.song, whole_bar.clone(), coming, self.commission.end);
                passage.tracks[track].merge(events.clone());
                self.song.tracks[track].events.merge(events);
            }
        }
        Some(passage)
    }

    pub async fn finish(&mut self, mut on_bar: impl FnMut()) -> Song {
        while self.next_bar().await.is_some() {
            on_bar();
        }
        self.song.clone()
    }
}
