//! The room: early reflections that follow the sources, and one late tail, all heard through the ears.
//!
//! Eight fixed directions stand for the surfaces around the listener. Each returns a few reflections,
//! louder for the sources on its side, and its own strand of the tail. So the room surrounds the listener
//! as a real one does, and costs the same for any number of sources.

use std::array;
use std::f32::consts::TAU;

use cavatina_song::{Position, Room};
use wide::f32x4;

use super::bank::Bank;
use super::delay::Delay;
use super::emitter::Emitter;
use super::fir::add_scaled;
use super::glide::{Glide, ramp};
use super::tail::{self, Tail};
use super::{BLOCK, Block, SILENCE, Stereo};

/// Frames of the sources' sum, and of that sum weighted by each source's x, y and z.
pub type Send = [f32x4; BLOCK];

/// Azimuth, elevation, and the milliseconds from the direct sound to each reflection. None comes within
/// 7 ms, where it would colour the sound and pull at its direction, and no two gaps are alike.
const SURFACES: [(f32, f32, [f32; 3]); 8] = [
    (40.0, -15.0, [11.3, 21.1, 36.7]),
    (-40.0, -15.0, [10.1, 24.7, 33.1]),
    (90.0, 5.0, [7.9, 18.7, 31.3]),
    (-90.0, 5.0, [8.6, 17.3, 28.9]),
    (140.0, -10.0, [15.1, 26.3, 39.7]),
    (-140.0, -10.0, [16.4, 22.6, 43.1]),
    (65.0, 50.0, [13.7, 29.8, 45.7]),
    (-65.0, 50.0, [12.2, 27.4, 41.3]),
];
/// A reflection this late has half the strength of one at no delay.
const HALF_STRENGTH_MS: f32 = 12.0;
/// How much more a surface returns of a source on its side than of the average one.
const SIDEDNESS: f32 = 0.6;
/// Amplitudes against the direct sound of a source at 1.5 m, each summed over all surfaces.
const EARLY_GAIN: f32 = 0.26;
const LATE_GAIN: f32 = 0.32;
/// Surfaces return less treble, and leaving out the lowest bass keeps a piano's left hand clear.
const PASSBAND_HZ: [f32; 2] = [90.0, 7_000.0];
/// Keeps the filters' state from decaying into denormals.
const BIAS: f32 = 1e-15;
/// The tail is 90 dB down when an export ends, and 150 dB down when the room stops being computed.
const AUDIBLE_SECONDS: f32 = 1.5 * tail::DECAY_SECONDS;
const AWAKE_SECONDS: f32 = 2.5 * tail::DECAY_SECONDS;

pub struct Reverb {
    /// Scales both what enters the room and what leaves it, so neither starts nor stops with a click.
    wet: Glide,
    /// While nothing sounds, a change of room needs no fade.
    silent: bool,
    /// Blocks until the tail has died away; zero while the room is empty.
    awake_blocks: usize,
    full_awake_blocks: usize,
    /// The speed and the state of a one-pole low-pass at each edge of the passband.
    edges: [(f32, f32x4); 2],
    surfaces: [Surface; SURFACES.len()],
    tail: Tail,
}

struct Surface {
    /// What this surface takes from each channel of the send.
    pickup: [f32; 4],
    incoming: Delay,
    /// Delay and gain.
    reflections: [(usize, f32); 3],
    emitter: Emitter,
}

impl Reverb {
    pub fn new(bank: &Bank, rate: f32) -> Self {
        let strength = |ms: f32| HALF_STRENGTH_MS / (HALF_STRENGTH_MS + ms);
        let energy: f32 = SURFACES.iter().flat_map(|surface| surface.2).map(|ms| strength(ms).powi(2)).sum();
        let surfaces = array::from_fn(|index| {
            let (azimuth, elevation, times) = SURFACES[index];
            let position = Position::new(azimuth, elevation, 1.0).expect("the surfaces should be finite");
            let [x, y, z] = position.direction().map(|axis| axis * SIDEDNESS);
            let reflections = array::from_fn(|order| {
                // Mixed signs keep the reflections from piling up in the bass.
                let sign = if (index / 2 + order) % 2 == 0 { 1.0 } else { -1.0 };
                let ms = times[order];
                ((ms * 1e-3 * rate) as usize, sign * EARLY_GAIN * strength(ms) / energy.sqrt())
            });
            let mut emitter = Emitter::new(bank);
            emitter.aim(bank, azimuth, elevation, [1.0; 2]);
            Surface {
                pickup: [1.0, x, y, z],
                incoming: Delay::new(reflections[2].0, 0),
                reflections,
                emitter,
            }
        });
        let mut reverb = Self {
            wet: Glide::new(0.0, 1e-5, rate),
            silent: true,
            awake_blocks: 0,
            full_awake_blocks: (AWAKE_SECONDS * rate) as usize / BLOCK,
            edges: PASSBAND_HZ.map(|hertz| (1.0 - (-TAU * hertz / rate).exp(), f32x4::ZERO)),
            surfaces,
            tail: Tail::new(rate),
        };
        reverb.set_room(Room::default());
        reverb
    }

    pub fn set_room(&mut self, room: Room) {
        self.wet.target = match room {
            Room::None => 0.0,
            Room::Studio => 1.0,
        };
        if self.silent {
            self.wet.jump();
        }
    }

    pub fn tail_seconds(&self) -> f32 {
        if self.wet.target == 0.0 { 0.0 } else { AUDIBLE_SECONDS }
    }

    pub fn reset(&mut self) {
        if self.awake_blocks > 0 {
            self.awake_blocks = 0;
            self.edges.iter_mut().for_each(|(_, state)| *state = f32x4::ZERO);
            for surface in &mut self.surfaces {
                surface.incoming.clear();
                surface.emitter.clear();
            }
            self.tail.clear();
        }
        self.wet.jump();
        self.silent = true;
    }

    /// Adds the room's answer to `out`.
    pub fn render(&mut self, send: Option<&Send>, out: &mut Stereo) {
        let emptied = send.is_none() && self.awake_blocks <= 1;
        let switched_off = self.wet.target == 0.0 && self.wet.value() == 0.0;
        if emptied || switched_off {
            self.reset();
            self.silent = send.is_none();
            return;
        }
        self.silent = false;
        self.awake_blocks = if send.is_some() { self.full_awake_blocks } else { self.awake_blocks - 1 };

        let from = self.wet.value();
        self.wet.advance();
        let wet = ramp(from, self.wet.value());

        let channels = self.filter(send.unwrap_or(&[f32x4::ZERO; BLOCK]), &wet);
        let strands = self.tail.process(&channels[0]);
        let mut answer = [SILENCE; 2];
        for (surface, strand) in self.surfaces.iter_mut().zip(strands) {
            surface.render(&channels, strand, &mut answer);
        }

        for (out, answer) in out.iter_mut().zip(&answer) {
            *out = array::from_fn(|n| out[n] + answer[n] * wet[n]);
        }
    }

    /// Keeps the passband, and parts the frames into channels.
    fn filter(&mut self, send: &Send, gains: &Block) -> [Block; 4] {
        let [(low_speed, mut bass), (high_speed, mut dull)] = self.edges;
        let mut channels = [SILENCE; 4];
        for (n, &frame) in send.iter().enumerate() {
            dull += (frame * gains[n] + BIAS - dull) * high_speed;
            bass += (dull - bass) * low_speed;
            for (channel, sample) in channels.iter_mut().zip((dull - bass).to_array()) {
                channel[n] = sample;
            }
        }
        self.edges = [(low_speed, bass), (high_speed, dull)];
        channels
    }
}

impl Surface {
    fn render(&mut self, channels: &[Block; 4], strand: &Block, out: &mut Stereo) {
        let mut incoming = SILENCE;
        for (channel, gain) in channels.iter().zip(self.pickup) {
            add_scaled(&mut incoming, channel, gain);
        }
        self.incoming.push(&incoming);

        let late_gain = LATE_GAIN / (SURFACES.len() as f32).sqrt();
        let mut returned = strand.map(|sample| sample * late_gain);
        for (delay, gain) in self.reflections {
            add_scaled(&mut returned, self.incoming.read(delay, 0), gain);
        }
        self.emitter.push(&returned);
        self.emitter.add_to(out);
    }
}
