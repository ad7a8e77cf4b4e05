//! The player, and what it has last reported.

use std::collections::BTreeMap;

use cavatina_player::{Event, Player, Status, Transport};
use cavatina_song::Instrument;
use leptos::prelude::*;

use super::{Notices, Trouble};

/// A part this far below full scale shows as silent.
const METER_RANGE_DECIBELS: f32 = 54.0;

#[derive(Clone, Copy, Default)]
pub struct Playback {
    player: StoredValue<Option<Player>, LocalStorage>,
    status: RwSignal<Option<Status>>,
    pub seconds: RwSignal<f64>,
    /// The share that has arrived of each instrument that is on its way.
    pub loading: RwSignal<BTreeMap<Instrument, f32>>,
    /// The same for the full piano, which replaces the reduced one.
    pub refining: RwSignal<Option<f32>>,
}

impl Playback {
    pub(super) fn new(notices: Notices) -> Self {
        let playback = Self::default();
        playback.player.set_value(Some(Player::new(move |event| playback.receive(event, notices))));
        playback
    }

    pub(super) fn player(self) -> Player {
        self.player.get_value().expect("the player is made with the page")
    }

    fn receive(self, event: Event, notices: Notices) {
        match event {
            Event::Status(status) => {
                self.seconds.set(status.seconds);
                self.status.set(Some(status));
            }
            Event::Ended => self.seconds.set(0.0),
            Event::Loading { instrument, share } => self.loading.update(|loading| {
                loading.insert(instrument, share);
                loading.retain(|_, share| *share < 1.0);
            }),
            Event::Refining(share) => self.refining.set((share < 1.0).then_some(share)),
            Event::Blocked => {
                notices.show(Trouble::Sound, "The browser is holding the sound back. Press Play")
            }
            Event::Failed(message) => {
                self.loading.update(BTreeMap::clear);
                self.refining.set(None);
                notices.show(Trouble::Sound, &message);
            }
        }
    }

    pub fn status<T: Default>(self, read: impl FnOnce(&Status) -> T) -> T {
        self.status.with(|status| status.as_ref().map(read).unwrap_or_default())
    }

    /// Playing, or about to once bars and instruments have arrived.
    pub fn is_running(self) -> bool {
        self.status(|status| status.transport != Transport::Paused)
    }

    pub fn is_sounding(self) -> bool {
        self.status(|status| status.transport == Transport::Playing)
    }

    /// How loud a part is now, from 0 to 1 on a scale of decibels.
    pub fn meter(self, track: usize) -> f32 {
        let peak = self.status(|status| status.levels.get(track).copied().unwrap_or(0.0));
        (1.0 + 20.0 * peak.log10() / METER_RANGE_DECIBELS).clamp(0.0, 1.0)
    }
}
