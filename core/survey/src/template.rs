//! The papers' listening tests, as designs to start from.

use strum::{Display, EnumString, VariantArray};

use crate::{Design, Method, Questions, Setting};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Template {
    Quality,
    Spatial,
    Grades,
    Ranking,
    Performance,
}

impl Template {
    pub fn summary(self) -> &'static str {
        match self {
            Self::Quality => "Music quality, by lay and professional listeners",
            Self::Spatial => "Mono against HRTF, on five qualities of sound",
            Self::Grades => "15 clips of 30 seconds, on five grades",
            Self::Ranking => "Ranking on rhythm, melody, integrity and singability",
            Self::Performance => "Five marks out of 100, combined by entropy weights",
        }
    }

    /// Its songs have the seeds from `first_seed` on.
    pub fn design(self, first_seed: u64) -> Design {
        const GUIDES: &[Setting] = &[Setting::TransformerXl, Setting::MonteCarlo, Setting::Dqn];
        // Titles are shown to listeners, so none names a system.
        let (title, method, scales, songs, settings, seconds): (_, _, &[&str], u64, &[Setting], _) =
            match self {
                // The paper's names for these scales are lost with its table.
                Self::Quality => {
                    let scales = &["Melody", "Harmony", "Rhythm", "Coherence", "Overall"];
                    ("How good is this music?", Method::Rating, scales, 5, GUIDES, 15)
                }
                Self::Spatial => {
                    let scales = &["Fullness", "Intimacy", "Roundness", "Brightness", "Clarity"];
                    ("How does this sound?", Method::Rating, scales, 4, &[Setting::Mono, Setting::Hrtf], 12)
                }
                Self::Grades => ("Grade these pieces", Method::Rating, &["Overall"], 15, &[], 30),
                Self::Ranking => {
                    let scales = &["Rhythm", "Melody", "Integrity", "Singability"];
                    ("Put these pieces in order", Method::Ranking, scales, 6, GUIDES, 20)
                }
                Self::Performance => {
                    let scales = &["Melody", "Texture", "Harmony", "Tension", "Aesthetics"];
                    ("Mark these pieces", Method::Score, scales, 15, &[], 30)
                }
            };
        Design {
            questions: Questions {
                title: title.into(),
                method,
                scales: scales.iter().map(|&scale| scale.into()).collect(),
                needs_headphones: self == Self::Spatial,
                ..Design::default().questions
            },
            seeds: (0..songs).map(|song| first_seed.wrapping_add(song)).collect(),
            settings: settings.into(),
            seconds,
            cuts_recordings: self == Self::Grades,
            ..Design::default()
        }
    }
}

impl Design {
    /// The test that a new server offers. It takes about two minutes.
    pub fn audition(first_seed: u64) -> Self {
        let quality = Template::Quality.design(first_seed);
        let introduction =
            "These clips were composed and played by Cavatina. Tell us what you think of them.".into();
        Self {
            questions: Questions { introduction, subset: Some(2), ..quality.questions },
            seconds: 12,
            ..quality
        }
    }
}

impl Default for Design {
    fn default() -> Self {
        Self {
            questions: Questions {
                title: "Listening test".into(),
                introduction: String::new(),
                method: Method::Rating,
                scales: vec!["Quality".into()],
                subset: None,
                practice: false,
                needs_headphones: false,
            },
            uploads: Vec::new(),
            seeds: Vec::new(),
            settings: Vec::new(),
            seconds: 12,
            cuts_recordings: false,
            reference: None,
        }
    }
}
