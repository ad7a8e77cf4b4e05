//! What has gone wrong, in plain words.

use leptos::prelude::*;

use crate::words::sentence;

/// Says what trying again means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    Composer,
    Sound,
    Export,
    /// Something about what was asked for, which trying again would not change.
    Request,
    /// No fault, only something that the user should know.
    Remark,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub trouble: Trouble,
    pub text: String,
}

/// Holds the latest notice of each kind.
#[derive(Clone, Copy, Default)]
pub struct Notices(RwSignal<Vec<Notice>>);

impl Notices {
    pub fn all(self) -> Vec<Notice> {
        self.0.get()
    }

    pub fn show(self, trouble: Trouble, text: &str) {
        self.clear(trouble);
        self.0.update(|notices| notices.push(Notice { trouble, text: sentence(text) }));
    }

    pub fn clear(self, trouble: Trouble) {
        self.0.update(|notices| notices.retain(|notice| notice.trouble != trouble));
    }
}
