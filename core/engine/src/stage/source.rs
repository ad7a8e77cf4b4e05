//! One source: where it is, how loud its distance makes it, and its part of the mix.

use bytemuck::cast;
use cavatina_song::Position;
use wide::f32x4;

use super::bank::Bank;
use super::emitter::Emitter;
use super::fir::peak;
use super::glide::{Glide, ramp};
use super::room::Send;
use super::{BLOCK, Block, SILENCE, Stereo};

/// At this distance a source has the measured head's own level and cues.
const REFERENCE_METRES: f32 = 1.5;
/// Closer than about this, a source stops getting louder, as a real instrument is no point.
const SOURCE_METRES: f32 = 0.5;
/// The room falls by half at about this distance, so that a far source fades away too.
const ROOM_METRES: f32 = 6.0;
const HEAD_RADIUS_METRES: f32 = 0.0875;
/// Smaller samples are dropped, so no later product is denormal; WebAssembly cannot flush those.
const QUIETEST: f32 = 1e-9;
/// Samples and gains are held to this, so no later sum overflows.
const LOUDEST: f32 = 1e5;

/// What the sources add up to. A moving source is heard through its old filters and its new ones,
/// and all such sources share one crossfade.
pub struct Mix {
    still: Stereo,
    leaving: Stereo,
    arriving: Stereo,
    send: Option<Send>,
}

impl Default for Mix {
    fn default() -> Self {
        Self { still: [SILENCE; 2], leaving: [SILENCE; 2], arriving: [SILENCE; 2], send: None }
    }
}

impl Mix {
    pub fn direct(&self) -> Stereo {
        let fade = ramp(0.0, 1.0);
        [0, 1].map(|ear| {
            let (still, leaving, arriving) = (&self.still[ear], &self.leaving[ear], &self.arriving[ear]);
            std::array::from_fn(|n| still[n] + leaving[n] + (arriving[n] - leaving[n]) * fade[n])
        })
    }

    /// `None` when every source is silent.
    pub fn send(&self) -> Option<&Send> {
        self.send.as_ref()
    }
}

/// Azimuth and elevation in degrees, the logarithm of the distance, and the gain.
type Setting = [f32; 4];

pub struct Source {
    glides: [Glide; 4],
    placed: bool,
    /// Until a placed source has been rendered, there is nothing to glide from.
    rendered: bool,
    emitter: Emitter,
    /// The setting that the emitter and `send` were made for.
    aimed: Option<Setting>,
    send: f32x4,
    ringing_blocks: usize,
}

impl Source {
    pub fn new(bank: &Bank, rate: f32) -> Self {
        let starts_and_tolerances = [(0.0, 0.01), (0.0, 0.01), (REFERENCE_METRES.ln(), 1e-4), (1.0, 1e-5)];
        Self {
            glides: starts_and_tolerances.map(|(start, tolerance)| Glide::new(start, tolerance, rate)),
            placed: false,
            rendered: false,
            emitter: Emitter::new(bank),
            aimed: None,
            send: f32x4::ZERO,
            ringing_blocks: 0,
        }
    }

    pub fn set(&mut self, position: Position, gain: f32) {
        // A position that was deserialised has not been checked.
        let Some(position) = Position::new(position.azimuth(), position.elevation(), position.distance())
        else {
            return;
        };
        let [azimuth, elevation, log_distance, level] = &mut self.glides;
        azimuth.shift(360.0 * ((position.azimuth() - azimuth.target) / 360.0).round());
        azimuth.target = position.azimuth();
        elevation.target = position.elevation();
        log_distance.target = position.distance().ln();
        level.target = tame(f32x4::splat(gain)).to_array()[0];
        self.placed = true;
        if !self.rendered {
            self.glides.iter_mut().for_each(Glide::jump);
        }
    }

    pub fn reset(&mut self) {
        self.glides.iter_mut().for_each(Glide::jump);
        self.rendered = false;
        self.emitter.clear();
        self.ringing_blocks = 0;
    }

    pub fn render(&mut self, bank: &Bank, dry: Option<&Block>, mix: &mut Mix) {
        self.rendered = self.placed;
        let from = self.setting();
        self.glides.iter_mut().for_each(Glide::advance);
        let to = self.setting();

        let heard = dry.filter(|_| from[3] != 0.0 || to[3] != 0.0);
        let dry = heard.map(|dry| cast::<_, Block>(cast::<_, [f32x4; BLOCK / 4]>(*dry).map(tame)));
        let dry = dry.as_ref().filter(|dry| peak(*dry) > 0.0);
        if dry.is_some() {
            self.ringing_blocks = self.emitter.ringing_blocks();
        } else if self.ringing_blocks == 0 {
            return;
        } else {
            self.ringing_blocks -= 1;
        }

        self.emitter.push(dry.unwrap_or(&SILENCE));
        self.aim(bank, from);
        let mut send = self.send;
        if from == to {
            self.emitter.add_to(&mut mix.still);
        } else {
            self.emitter.add_to(&mut mix.leaving);
            self.aim(bank, to);
            self.emitter.add_to(&mut mix.arriving);
        }
        if let Some(dry) = dry {
            let step = (self.send - send) / BLOCK as f32;
            for (frame, &sample) in mix.send.get_or_insert([f32x4::ZERO; BLOCK]).iter_mut().zip(dry) {
                send += step;
                *frame += send * sample;
            }
        }
    }

    fn setting(&self) -> Setting {
        self.glides.each_ref().map(Glide::value)
    }

    fn aim(&mut self, bank: &Bank, setting: Setting) {
        if self.aimed.replace(setting) == Some(setting) {
            return;
        }
        let [azimuth, elevation, log_distance, gain] = setting;
        let Some(position) = Position::new(azimuth, elevation, log_distance.exp()) else { return };
        let [forward, left, up] = position.direction();
        let metres = position.distance();
        self.emitter.aim(bank, azimuth, elevation, ear_gains(metres, left).map(|ear| ear * gain));
        let room = (ROOM_METRES + REFERENCE_METRES) / (ROOM_METRES + metres);
        self.send = f32x4::from_array([1.0, forward, left, up]) * (room * gain);
    }
}

/// Zero in place of NaN, infinity and the inaudibly small.
#[inline]
fn tame(samples: f32x4) -> f32x4 {
    let size = samples.abs();
    let usable = size.simd_ge(f32x4::splat(QUIETEST)) & size.simd_le(f32x4::splat(f32::MAX));
    (samples & usable).fast_min(f32x4::splat(LOUDEST)).fast_max(f32x4::splat(-LOUDEST))
}

/// What distance does to each ear, relative to the reference distance. `left` is the direction's y.
///
/// Sound spreads by the inverse distance. Close to the head the nearer ear gains and the farther one loses:
/// on a rigid sphere, at low frequencies, pressure is `2/R - ln((1 + R + t)/(1 + R - t))/t` times its free
/// value, where `t` is the radius over the distance and `R` the way to the ear in units of the distance.
fn ear_gains(metres: f32, left: f32) -> [f32; 2] {
    let metres = f32x4::from_array([metres, metres, REFERENCE_METRES, REFERENCE_METRES]);
    let cosine = f32x4::from_array([left, -left, left, -left]);
    let t = HEAD_RADIUS_METRES / metres;
    let way = (1.0 - 2.0 * t * cosine + t * t).sqrt();
    let sphere = 2.0 / way - ((1.0 + way + t) / (1.0 + way - t)).ln() / t;
    let softened_metres = (metres * metres * metres * metres + SOURCE_METRES.powi(4)).sqrt().sqrt();
    let [left, right, left_reference, right_reference] = (sphere / softened_metres).to_array();
    [left / left_reference, right / right_reference]
}
