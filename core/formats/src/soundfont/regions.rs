//! Merges a preset's zones with its instruments' zones (SoundFont 2.04, sections 9.4 and 9.5).

use std::ops::RangeInclusive;

use cavatina_patch::{Generator, Modulator, Patch, Region, Sample, SampleId};

use super::{
    Error,
    tables::{Preset, Tables, Zone},
};

pub const MOST_REGIONS: usize = 20_000;
const EVERY_NOTE: i16 = 127 << 8;
const PAN: usize = Generator::Pan as usize;

/// A zone with its global zone and the defaults filled in.
#[derive(Clone)]
struct Layer {
    generators: [i16; Generator::COUNT],
    modulators: Vec<Modulator>,
}

impl Layer {
    fn new(mut generators: [i16; Generator::COUNT], modulators: &[Modulator]) -> Self {
        generators[Generator::KeyRange as usize] = EVERY_NOTE;
        generators[Generator::VelocityRange as usize] = EVERY_NOTE;
        Self { generators, modulators: modulators.to_vec() }
    }

    fn overridden_by(mut self, zone: &Zone) -> Self {
        for &(number, value) in zone.generators.iter().filter(|(number, _)| *number < Generator::COUNT) {
            self.generators[number] = value;
        }
        for modulator in &zone.modulators {
            self.modulators.retain(|other| !other.same_route(modulator));
            self.modulators.push(*modulator);
        }
        self
    }

    /// Each zone that links to something, with the index that it links to. A first zone that does not is global.
    fn linked(self, zones: &[Zone], link: Generator) -> impl Iterator<Item = (usize, Self)> {
        let target =
            move |zone: &Zone| zone.generators.iter().find(|(number, _)| *number == link as usize).copied();
        let global =
            zones.first().filter(|zone| target(zone).is_none()).into_iter().fold(self, Self::overridden_by);
        zones.iter().filter_map(move |zone| {
            Some((usize::from(target(zone)?.1.cast_unsigned()), global.clone().overridden_by(zone)))
        })
    }
}

pub fn flatten(tables: &Tables, preset: &Preset) -> Result<Patch, Error> {
    let mut regions: Vec<Region> = Vec::new();
    let mut zones_seen = 0;
    for (index, outer) in Layer::new([0; Generator::COUNT], &[]).linked(&preset.zones, Generator::Instrument)
    {
        let zones = tables.instruments.get(index).ok_or(Error::Damaged("pgen"))?;
        zones_seen += zones.len();
        if zones_seen > MOST_REGIONS {
            return Err(Error::TooManyZones);
        }
        let first = regions.len();
        for (index, inner) in
            Layer::new(Generator::defaults(), &Modulator::DEFAULTS).linked(zones, Generator::Sample)
        {
            let header = tables.samples.get(index).ok_or(Error::Damaged("igen"))?;
            let sample = Sample {
                id: SampleId(index as u32 * 0x1_0001),
                frames: header.frames,
                rate: header.rate,
                root_key: header.root_key,
                correction_cents: header.correction_cents,
                repeat: header.repeat.clone(),
            };
            let Some(region) = region(&outer, inner, sample) else { continue };
            match regions[first..].iter_mut().find(|other| are_stereo_pair(other, &region)) {
                Some(other) => {
                    other.sample.id = SampleId(other.sample.id.0 & 0xFFFF_0000 | index as u32);
                    other.gain += region.gain;
                }
                None => regions.push(region),
            }
        }
    }
    Ok(Patch { regions })
}

/// The font's samples whose mean is this sample: an id holds their two indices, which are the same for mono.
pub fn channels(id: SampleId) -> impl Iterator<Item = usize> {
    let (first, second) = (id.0 as usize >> 16, id.0 as usize & 0xFFFF);
    std::iter::once(first).chain((second != first).then_some(second))
}

/// `None` if the region could never sound.
fn region(outer: &Layer, mut inner: Layer, sample: Sample) -> Option<Region> {
    let shared = |range: Generator| -> RangeInclusive<u8> {
        let [a, b] = [outer, &inner].map(|layer| layer.generators[range as usize].to_le_bytes());
        a[0].max(b[0])..=a[1].min(b[1])
    };
    let (keys, velocities) = (shared(Generator::KeyRange), shared(Generator::VelocityRange));
    let mut offsets = outer.generators;
    for generator in Generator::INSTRUMENT_ONLY {
        offsets[generator as usize] = 0;
    }
    for (value, offset) in inner.generators.iter_mut().zip(offsets) {
        *value = value.saturating_add(offset);
    }
    for spent in [Generator::Instrument, Generator::KeyRange, Generator::VelocityRange, Generator::Sample] {
        inner.generators[spent as usize] = 0;
    }
    let has_effect = |modulator: &Modulator| {
        modulator.amount != 0 && modulator.source.0 != 0 && usize::from(modulator.target) < Generator::COUNT
    };
    let modulators = inner.modulators.iter().chain(&outer.modulators).copied().filter(has_effect).collect();
    // The sum of both loudspeakers under a constant-power pan, relative to the centre.
    let gain =
        (f32::from(inner.generators[PAN].clamp(-500, 500)) / 500.0 * std::f32::consts::FRAC_PI_4).cos();
    let sounds = !keys.is_empty() && !velocities.is_empty() && sample.frames > 0 && sample.rate > 0;
    sounds.then(|| Region { keys, velocities, sample, gain, generators: inner.generators.into(), modulators })
}

/// A part is one mono source, so two regions that mirror each other can share a voice.
fn are_stereo_pair(a: &Region, b: &Region) -> bool {
    let pans = [a, b].map(|region| i32::from(region.generators[PAN]));
    (&a.keys, &a.velocities) == (&b.keys, &b.velocities)
        && pans[0] != 0
        && pans[0] == -pans[1]
        && a.gain == b.gain
        && a.sample == Sample { id: a.sample.id, ..b.sample.clone() }
        && a.modulators == b.modulators
        && (0..Generator::COUNT).all(|number| number == PAN || a.generators[number] == b.generators[number])
}
