//! Plays one of several clips. A switch keeps the position, and fades out and then in, as ITU-R BS.1534 asks.

use std::{f32::consts::PI, time::Duration};

use cavatina_kit::http::Failure;
use cavatina_survey::{ClipId, Sheet};
use futures_util::future::try_join_all;
use js_sys::{Date, Uint8Array};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AudioBuffer, AudioBufferSourceNode, AudioContext, AudioContextState, AudioScheduledSourceNode, GainNode,
};

use crate::place::Place;

const FADE_SECONDS: f64 = 0.005;
/// A fade that is asked for too late would start partway, with a click.
const NOTICE_SECONDS: f64 = 0.04;
const WAKING_MILLISECONDS: f64 = 1500.0;

thread_local! {
    static CONTEXT: AudioContext = AudioContext::new().expect("every browser with WebAssembly has WebAudio");
}

fn context() -> AudioContext {
    CONTEXT.with(Clone::clone)
}

/// A start between two samples would make the browser interpolate, which dulls the sound.
fn on_a_sample(seconds: f64) -> f64 {
    let rate = f64::from(context().sample_rate());
    (seconds * rate).round() / rate
}

struct Voice {
    source: AudioBufferSourceNode,
    gain: GainNode,
    /// A time on the audio clock, and the position in the clip then.
    anchor: [f64; 2],
    faded_in_at: f64,
    /// On the wall clock.
    asked_at: f64,
}

#[derive(Clone, Copy)]
pub struct Deck {
    buffers: RwSignal<Vec<AudioBuffer>, LocalStorage>,
    voice: StoredValue<Option<Voice>, LocalStorage>,
    /// The clip that plays, or played last.
    pub current: RwSignal<Option<usize>>,
    pub is_playing: RwSignal<bool>,
    pub is_looping: RwSignal<bool>,
    pub position: RwSignal<f64>,
    /// Whether a clip should be playing and the browser holds it back.
    pub is_blocked: RwSignal<bool>,
    /// For how long each clip has sounded.
    pub played: RwSignal<Vec<f64>>,
}

pub async fn decode(place: &Place, clips: &[ClipId]) -> Result<Vec<AudioBuffer>, Failure> {
    try_join_all(clips.iter().map(async |clip| {
        let bytes = Uint8Array::from(&place.get(&Sheet::clip_path(clip)).await?.binary().await?[..]);
        let decoded = async { JsFuture::from(context().decode_audio_data(&bytes.buffer())?).await };
        let refused = |_| Failure { status: Some(415), text: "This browser cannot play the clip".into() };
        decoded.await.map(JsCast::unchecked_into).map_err(refused)
    }))
    .await
}

/// `ears` gives the two samples at a time in seconds.
pub fn synthesise(seconds: f32, ears: impl Fn(f32) -> [f32; 2]) -> AudioBuffer {
    let rate = context().sample_rate();
    let frames: Vec<[f32; 2]> =
        (0..(seconds * rate) as usize).map(|frame| ears(frame as f32 / rate)).collect();
    let buffer = context().create_buffer(2, frames.len() as u32, rate).unwrap_throw();
    for ear in 0..2 {
        buffer
            .copy_to_channel(&frames.iter().map(|frame| frame[ear]).collect::<Vec<_>>(), ear as i32)
            .unwrap_throw();
    }
    buffer
}

impl Deck {
    /// It falls silent when its view goes.
    pub fn new() -> Self {
        let deck = Self {
            buffers: RwSignal::new_local(Vec::new()),
            voice: StoredValue::new_local(None),
            current: RwSignal::new(None),
            is_playing: RwSignal::new(false),
            is_looping: RwSignal::new(false),
            is_blocked: RwSignal::new(false),
            position: RwSignal::new(0.0),
            played: RwSignal::new(Vec::new()),
        };
        let clock = set_interval_with_handle(move || deck.follow(), Duration::from_millis(50)).unwrap_throw();
        on_cleanup(move || {
            clock.clear();
            deck.fade_out();
        });
        deck
    }

    pub fn load(self, buffers: Vec<AudioBuffer>) {
        self.pause();
        self.position.set(0.0);
        self.played.set(vec![0.0; buffers.len()]);
        self.buffers.set(buffers);
    }

    pub fn is_loaded(self) -> bool {
        !self.buffers.read().is_empty()
    }

    pub fn seconds(self, clip: usize) -> f64 {
        self.buffers.read().get(clip).map_or(0.0, AudioBuffer::duration)
    }

    pub fn plays(self, clip: usize) -> bool {
        self.is_playing.get() && self.current.get() == Some(clip)
    }

    pub fn toggle(self, clip: usize) {
        if self.plays(clip) { self.pause() } else { self.play(clip, None) }
    }

    pub fn pause(self) {
        self.follow();
        self.fade_out();
        self.is_playing.set(false);
    }

    pub fn seek(self, seconds: f64) {
        match self.current.get().filter(|_| self.is_playing.get()) {
            Some(clip) => self.play(clip, Some(seconds)),
            None => self.position.set(seconds),
        }
    }

    pub fn set_looping(self, is_looping: bool) {
        self.follow();
        self.is_looping.set(is_looping);
        self.voice.read_value().iter().for_each(|voice| voice.source.set_loop(is_looping));
    }

    /// Call it within the user's gesture. It goes on from the present position unless `from` is given.
    pub fn play(self, clip: usize, from: Option<f64>) {
        let Some(buffer) = self.buffers.read().get(clip).cloned() else { return };
        _ = context().resume();
        self.follow();
        let anchor = self.voice.read_value().as_ref().map(|voice| voice.anchor);
        let start = on_a_sample(self.fade_out() + FADE_SECONDS);
        let carried = anchor.map_or(self.position.get(), |[time, position]| position + start - time);
        let position = match from.unwrap_or(carried) {
            position if position < buffer.duration() => position,
            position if self.is_looping.get() => position % buffer.duration(),
            _ => 0.0,
        };
        let voice = Voice::start(&buffer, [start, on_a_sample(position)], self.is_looping.get());
        self.voice.set_value(Some(voice.unwrap_throw()));
        self.current.set(Some(clip));
        self.position.set(position);
        self.is_playing.set(true);
    }

    /// Returns when the fade begins.
    fn fade_out(self) -> f64 {
        let buffered =
            js_sys::Reflect::get(&context(), &"baseLatency".into()).ok().and_then(|seconds| seconds.as_f64());
        let soon = context().current_time() + buffered.unwrap_or(0.0) + NOTICE_SECONDS;
        let Some(voice) = self.voice.try_update_value(Option::take).flatten() else { return soon };
        let start = soon.max(voice.faded_in_at + FADE_SECONDS);
        _ = voice.fade(start, 1.0);
        _ = AudioScheduledSourceNode::stop_with_when(&voice.source, start + FADE_SECONDS);
        start
    }

    /// Brings the position, and the time heard, up to the audio clock.
    fn follow(self) {
        let (now, mut voice) = (context().current_time(), self.voice.write_value());
        let (Some(Voice { anchor, asked_at, .. }), Some(clip)) = (&mut *voice, self.current.get_untracked())
        else {
            return;
        };
        let (length, is_looping) = untrack(|| (self.seconds(clip), self.is_looping.get()));
        self.is_blocked.set(
            context().state() != AudioContextState::Running && Date::now() - *asked_at > WAKING_MILLISECONDS,
        );
        let left = if is_looping { f64::INFINITY } else { length - anchor[1] };
        let elapsed = (now - anchor[0]).max(0.0);
        self.played.update(|played| played[clip] += elapsed.min(left));
        *anchor = [anchor[0] + elapsed, (anchor[1] + elapsed) % length];
        self.position.set(if elapsed < left { anchor[1] } else { 0.0 });
        if elapsed >= left {
            *voice = None;
            self.is_playing.set(false);
        }
    }
}

impl Voice {
    fn start(buffer: &AudioBuffer, anchor: [f64; 2], is_looping: bool) -> Result<Self, JsValue> {
        let (source, gain) = (context().create_buffer_source()?, context().create_gain()?);
        source.set_buffer(Some(buffer));
        source.set_loop(is_looping);
        gain.gain().set_value(0.0);
        source.connect_with_audio_node(&gain)?.connect_with_audio_node(&context().destination())?;
        source.start_with_when_and_grain_offset(anchor[0], anchor[1])?;
        let voice =
            Self { source, gain, anchor, asked_at: Date::now(), faded_in_at: anchor[0] + FADE_SECONDS };
        voice.fade(anchor[0], -1.0).map(|()| voice)
    }

    /// A raised cosine, downwards if `sign` is 1.
    fn fade(&self, start: f64, sign: f32) -> Result<(), JsValue> {
        let mut curve: [f32; 33] =
            std::array::from_fn(|point| 0.5 + 0.5 * sign * (PI * point as f32 / 32.0).cos());
        self.gain.gain().set_value_curve_at_time(&mut curve, start, FADE_SECONDS).map(drop)
    }
}
