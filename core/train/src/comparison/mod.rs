//! The evaluation of "MetaMGC", section 4.1, and the figures that tell whole songs from wandering ones.

mod features;
mod forest;
pub mod likelihood;
mod measures;
mod systems;
mod table;

use cavatina_compose::{Knowledge, metrics, tokens::Score};
use cavatina_models::{kernels::simd::Simd, lstm::Lstm, weights::Weights};
use cavatina_song::{Brief, BriefError, Guide, Rule, Song, Tick, VariantArray};
use systems::System;
pub use table::Table;
use table::{Spread, percent};

/// Sixteenths.
const BAR: Tick = 16;
/// The paper's 100 clips come from 50 songs.
const CLIPS_A_SONG: usize = 2;

pub struct Contest<'a> {
    pub weights: &'a Weights,
    pub knowledge: Knowledge<'a>,
    /// Melody LSTM and RL Tuner.
    pub baselines: [Lstm<Simd>; 2],
    pub real: &'a [Score],
    /// Each of the composer's settings writes one song for each seed.
    pub seeds: std::ops::Range<u64>,
}

impl Contest<'_> {
    /// How many times [`Self::tables`] reports a song.
    pub fn songs(&self) -> usize {
        (Guide::VARIANTS.len() + 2) * self.seeds.clone().count()
    }

    pub fn tables(&self, on_song: impl Fn() + Sync) -> Result<Vec<Table>, BriefError> {
        let compose = |name: &str, brief: &dyn Fn(usize) -> Brief| {
            let briefs: Vec<Brief> =
                self.seeds.clone().enumerate().map(|(index, seed)| Brief { seed, ..brief(index) }).collect();
            System::composed(name, self.weights, self.knowledge, &briefs, &on_song)
        };
        let mut whole = vec![System::real(self.weights, self.real)];
        for (name, guide) in
            [("Transformer-XL", Guide::None), ("With Monte Carlo", Guide::Mc), ("With DQN", Guide::Dqn)]
        {
            whole.push(compose(name, &|_| Brief { guide, ..Brief::default() })?);
        }
        for (name, chords_of) in
            [("Chords given", systems::loop_of as fn(&_) -> _), ("Chart given", systems::chart_of)]
        {
            let chords: Vec<_> = self.real.iter().filter_map(chords_of).collect();
            whole.push(compose(name, &|index| Brief {
                chords: chords.iter().cycle().nth(index).cloned(),
                ..Brief::default()
            })?);
        }
        let clips = CLIPS_A_SONG * self.seeds.clone().count();
        let baselines = ["Melody LSTM", "RL Tuner"].into_iter().zip(&self.baselines);
        let baselines: Vec<System> =
            baselines.map(|(name, network)| System::improvised(name, network, clips)).collect();
        let papers: Vec<&System> = whole[..4].iter().chain(&baselines).collect();
        Ok(vec![
            seven_metrics(&papers, clips),
            whole_songs(&whole),
            rewards(&papers),
            chord_accuracy(&whole),
            phrases(&papers),
        ])
    }
}

/// Each song's clips.
fn clips_of(songs: &[Song], parts: usize) -> Vec<Vec<[f64; 7]>> {
    let count = |song: &Song| if measures::bars_of(song) > 16 { CLIPS_A_SONG as Tick } else { 1 };
    songs.iter().map(|song| measures::of_clips(song, count(song), parts)).collect()
}

fn seven_metrics(systems: &[&System], clips: usize) -> Table {
    let method = format!(
        "{clips} clips of 16 bars for each system, and two from each real song, on a sixteenth grid. Means with 95% \
         intervals, which count songs and not clips. The two baselines write a melody alone."
    );
    let mut table = Table::new("The paper's seven metrics", &method, metrics::NAMES);
    let rows = systems.iter().map(|system| (system.name.as_str(), clips_of(&system.songs, 3)));
    for (name, songs) in rows.chain([("POP909, melody alone", clips_of(&systems[0].songs, 1))]) {
        let by_song = |metric: usize| {
            songs.iter().map(move |clips| Spread::of(clips.iter().map(|clip| clip[metric])).mean)
        };
        table.add(name, (0..7).map(|metric| Spread::of(by_song(metric)).to_string()));
    }
    table
}

/// The largest distance of a metric's mean from the real one, in real standard deviations.
fn farthest_metric(made: &[[f64; 7]], real: &[[f64; 7]]) -> String {
    let distances = metrics::NAMES.into_iter().enumerate().map(|(metric, name)| {
        let [made, real] = [made, real].map(|rows| Spread::of(rows.iter().map(|row| row[metric])));
        ((made.mean - real.mean) / real.deviation, name)
    });
    let (distance, name) = distances.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).unwrap_or_default();
    format!("{distance:+.2} ({})", name.to_lowercase())
}

fn whole_songs(systems: &[System]) -> Table {
    let method = format!(
        "{} default songs for each row, against {} real ones. AUC: how well a random forest tells their 8-bar windows \
         from real ones, split by song, where 0.5 is chance; the real row is every second song against the rest. Returning: \
         melody bars that come again four or more bars away. Shared: melody bars that also stand in another song, and the same without bars of one note. \
         Farthest: of the seven metrics, the one whose mean is most real standard deviations from the real mean.",
        systems[1].songs.len(),
        systems[0].songs.len(),
    );
    let header =
        ["AUC", "Returning", "Shared", "Shared, 2+ notes", "Farthest, in clips", "Farthest, in songs"];
    let mut table = Table::new("Whole songs", &method, header);
    let real = &systems[0].songs;
    let halves = [0, 1].map(|half| real.iter().skip(half).step_by(2).cloned().collect::<Vec<_>>());
    for (index, System { name, songs, .. }) in systems.iter().enumerate() {
        let auc = if index == 0 { forest::auc(&halves[0], &halves[1]) } else { forest::auc(real, songs) };
        let shared =
            [1, 2].map(|fewest| measures::shared(songs, fewest)).map(|(shared, sung)| percent(shared, sung));
        let in_clips = [songs, real].map(|songs| clips_of(songs, 3).concat());
        let in_songs = [songs, real].map(|songs| songs.iter().map(measures::of_whole).collect::<Vec<_>>());
        let farthest = [in_clips, in_songs]
            .map(|[made, real]| if index == 0 { String::new() } else { farthest_metric(&made, &real) });
        let returning = Spread::of(songs.iter().map(measures::returning)).to_string();
        table.add(name, [format!("{auc:.2}"), returning].into_iter().chain(shared).chain(farthest));
    }
    table
}

fn rewards(systems: &[&System]) -> Table {
    let method = "The mean reward of a melody note from the five rules, and with the composer's probability of its pitch \
                  added, as in the paper's eq. (3). Then the share of notes that break each rule.";
    let header = ["Rules".into(), "With probability".into()]
        .into_iter()
        .chain(Rule::VARIANTS.iter().map(Rule::to_string));
    let mut table = Table::new("Theory reward", method, header);
    for system in systems {
        let songs: Vec<_> = system.songs.iter().map(measures::rewards).collect();
        let means = || {
            songs.iter().map(|notes| f64::from(notes.as_flattened().iter().sum::<f32>()) / notes.len() as f64)
        };
        let with_probability =
            Spread::of(means().zip(&system.probabilities).map(|(rules, probability)| rules + probability));
        let with_probability =
            if system.probabilities.is_empty() { String::new() } else { with_probability.to_string() };
        let notes = songs.concat();
        let broken = (0..Rule::COUNT)
            .map(|rule| percent(notes.iter().filter(|note| note[rule] < 0.0).count(), notes.len()));
        table
            .add(&system.name, [Spread::of(means()).to_string(), with_probability].into_iter().chain(broken));
    }
    table
}

fn chord_accuracy(systems: &[System]) -> Table {
    let method = "The share of chords that, of the 24 major and minor triads, explain the most sounding time, with a bonus \
                  of a fifth of that time for a root in the bass. The given chords are loops from the real songs' verses: \
                  eight bars of one triad each, or a chart of 16 bars with up to two chords of any kind in each. The \
                  other rows have their own.";
    let mut table = Table::new("Chord accuracy", method, ["Three parts", "Melody alone"]);
    for system in systems {
        let cells = [3, 1].map(|parts| {
            let verdicts: Vec<bool> =
                system.songs.iter().flat_map(|song| measures::realised(song, parts)).collect();
            percent(verdicts.iter().filter(|&&is_realised| is_realised).count(), verdicts.len())
        });
        table.add(&system.name, cells);
    }
    table
}

fn phrases(systems: &[&System]) -> Table {
    let method = "Stretches of melody between rests of a beat or more, by their length in bars, rounded up.";
    let mut table = Table::new("Phrase lengths", method, ["1", "2", "3", "4", "5 to 8", "More"]);
    for system in systems {
        let lengths: Vec<Tick> = system.songs.iter().flat_map(measures::phrase_lengths).collect();
        let classes = [1..=1, 2..=2, 3..=3, 4..=4, 5..=8, 9..=Tick::MAX];
        table.add(
            &system.name,
            classes.map(|class| {
                percent(lengths.iter().filter(|&bars| class.contains(bars)).count(), lengths.len())
            }),
        );
    }
    table
}
