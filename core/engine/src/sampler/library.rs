//! The instruments that have been loaded.

use std::{collections::BTreeMap, sync::Arc};

use cavatina_patch::{Patch, SampleId};
use cavatina_song::Instrument;

/// It only grows, so a voice never holds the last reference to a patch, and rendering frees nothing.
#[derive(Default)]
pub struct Library {
    patches: BTreeMap<Instrument, Arc<Patch>>,
    slots: BTreeMap<SampleId, Slot>,
    samples: Vec<Vec<i16>>,
}

#[derive(Clone, Copy)]
pub(super) struct Slot(usize);

impl Library {
    /// Makes an instrument playable. Regions whose samples have not been added are silent.
    pub fn add_patch(&mut self, instrument: Instrument, patch: Patch) {
        self.patches.entry(instrument).or_insert_with(|| Arc::new(patch));
    }

    /// Adds to the end of a sample that will be `total` frames long. Sounding notes carry on into it.
    pub fn extend_sample(&mut self, id: SampleId, total: usize, frames: impl IntoIterator<Item = i16>) {
        let Slot(slot) = *self.slots.entry(id).or_insert_with(|| {
            self.samples.push(Vec::with_capacity(total));
            Slot(self.samples.len() - 1)
        });
        self.samples[slot].extend(frames);
    }

    pub(crate) fn patch(&self, instrument: Instrument) -> Option<&Arc<Patch>> {
        self.patches.get(&instrument)
    }

    pub(super) fn slot(&self, id: SampleId) -> Option<Slot> {
        self.slots.get(&id).copied()
    }

    pub(super) fn frames(&self, Slot(slot): Slot) -> &[i16] {
        &self.samples[slot]
    }
}
