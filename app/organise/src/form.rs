//! A study as it is being typed, and the design that it means.

use cavatina_song::Brief;
use cavatina_survey::{Design, Method, Questions, Setting, Upload, VariantArray};
use leptos::prelude::*;
use web_sys::File;

/// One of the organiser's files. Its names follow the rest of the form until they are typed.
#[derive(Clone)]
pub struct Entry {
    pub id: usize,
    pub file: File,
    folder: Option<String>,
    /// Its piece and its system.
    pub typed: [Option<String>; 2],
}

#[derive(Clone, Copy)]
pub struct Form {
    pub title: RwSignal<String>,
    pub introduction: RwSignal<String>,
    pub method: RwSignal<Method>,
    pub scales: RwSignal<String>,
    pub subset: RwSignal<String>,
    pub practice: RwSignal<bool>,
    pub needs_headphones: RwSignal<bool>,
    pub seeds: RwSignal<String>,
    pub settings: [RwSignal<bool>; Setting::VARIANTS.len()],
    pub seconds: RwSignal<String>,
    pub cuts_recordings: RwSignal<bool>,
    pub reference: RwSignal<String>,
    pub entries: RwSignal<Vec<Entry>, LocalStorage>,
    entries_added: StoredValue<usize>,
}

pub fn fresh_seed() -> u64 {
    u64::from_le_bytes(cavatina_kit::random()) % Brief::FRESH_SEEDS
}

fn whole<T: std::str::FromStr>(what: &str, text: &str) -> Result<T, String> {
    text.trim().parse().map_err(|_| format!("{what} must be a whole number, not '{}'", text.trim()))
}

impl Form {
    pub fn new() -> Self {
        let text = RwSignal::default;
        let form = Self {
            title: text(),
            introduction: text(),
            method: RwSignal::new(Method::Rating),
            scales: text(),
            subset: text(),
            practice: RwSignal::default(),
            needs_headphones: RwSignal::default(),
            seeds: text(),
            settings: std::array::from_fn(|_| RwSignal::default()),
            seconds: text(),
            cuts_recordings: RwSignal::default(),
            reference: text(),
            entries: RwSignal::new_local(Vec::new()),
            entries_added: StoredValue::new(0),
        };
        form.fill(Design::default());
        form
    }

    /// The organiser's introduction and files stay. With files, a template adds no songs.
    pub fn fill(self, design: Design) {
        let Design { questions, seeds, settings, seconds, cuts_recordings, .. } = design;
        let seeds = seeds.iter().filter(|_| self.entries.read_untracked().is_empty());
        self.title.set(questions.title);
        self.method.set(questions.method);
        self.scales.set(questions.scales.join(", "));
        self.needs_headphones.set(questions.needs_headphones);
        self.seeds.set(seeds.map(u64::to_string).collect::<Vec<_>>().join(" "));
        Setting::VARIANTS
            .iter()
            .zip(self.settings)
            .for_each(|(setting, tick)| tick.set(settings.contains(setting)));
        self.seconds.set(seconds.to_string());
        self.cuts_recordings.set(cuts_recordings);
    }

    pub fn add(self, files: Vec<File>) {
        let entries = files.into_iter().filter_map(|file| {
            let path = js_sys::Reflect::get(&file, &"webkitRelativePath".into())
                .ok()?
                .as_string()
                .unwrap_or_default();
            let folder = path.rsplit('/').nth(1).map(str::to_owned);
            let is_wanted = folder.is_none() || Upload::is_sound(&path) && !file.name().starts_with('.');
            *self.entries_added.write_value() += 1;
            is_wanted.then(|| Entry { id: self.entries_added.get_value(), file, folder, typed: [None, None] })
        });
        let mut entries: Vec<Entry> = entries.collect();
        entries.sort_by_cached_key(|entry| (entry.folder.clone(), entry.file.name()));
        self.entries.write().extend(entries);
    }

    /// With the defaults in place of any number that cannot be read, and the first such mistake.
    pub fn design(self) -> (Design, Option<String>) {
        let given = |text: String| Some(text).filter(|text| !text.trim().is_empty());
        let seeds = self.seeds.get();
        let seeds: Result<Vec<u64>, _> = seeds
            .split([' ', ',', ';'])
            .filter(|seed| !seed.is_empty())
            .map(|seed| whole("a seed", seed))
            .collect();
        let subset = given(self.subset.get()).map(|text| whole("the number of pieces", &text)).transpose();
        let seconds = whole("the length in seconds", &self.seconds.get());
        let mistake = seeds.as_ref().err().or(subset.as_ref().err()).or(seconds.as_ref().err()).cloned();
        let settings = Setting::VARIANTS.iter().zip(self.settings).filter(|(_, tick)| tick.get());
        let mut design = Design {
            questions: Questions {
                title: self.title.get().trim().into(),
                introduction: self.introduction.get().trim().into(),
                method: self.method.get(),
                scales: self
                    .scales
                    .get()
                    .split([',', ';'])
                    .filter_map(|scale| given(scale.trim().into()))
                    .collect(),
                subset: subset.unwrap_or_default(),
                practice: self.practice.get(),
                needs_headphones: self.needs_headphones.get(),
            },
            uploads: Vec::new(),
            seeds: seeds.unwrap_or_default(),
            settings: settings.map(|(&setting, _)| setting).collect(),
            seconds: seconds.unwrap_or(Design::default().seconds),
            cuts_recordings: self.cuts_recordings.get(),
            reference: given(self.reference.get()),
        };
        for Entry { file, folder, typed: [piece, system], .. } in self.entries.get() {
            let path = folder.as_ref().map_or(file.name(), |folder| format!("{folder}/{}", file.name()));
            let named = Upload::named(path, folder.as_deref(), &design);
            design.uploads.push(Upload {
                piece: piece.unwrap_or(named.piece),
                system: system.unwrap_or(named.system),
                ..named
            });
        }
        (design, mistake)
    }
}
