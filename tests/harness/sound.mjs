// Measures of stereo sound: `{ rate, left, right }`.

import wavefile from "wavefile";

/** The mean power in dB below full scale. */
export function level(samples) {
  return 10 * Math.log10(samples.reduce((sum, sample) => sum + sample * sample, 1e-20) / samples.length);
}

export const loudness = ({ left, right }) => Math.max(level(left), level(right));
export const isAudible = (sound) => loudness(sound) > -55;
export const isSilent = (sound) => loudness(sound) < -85;
/** In dB; positive when the left ear is the louder. */
export const balance = ({ left, right }) => level(left) - level(right);

export function peak({ left, right }) {
  return Math.max(...[left, right].map((ear) => ear.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0)));
}

/** The strength of each quarter tone from C2 to C7 in each quarter of a second: pitch and rhythm, at any rate. */
export function fingerprint({ rate, left }, seconds) {
  const span = Math.floor(rate / 4);
  return Array.from({ length: 4 * seconds * 120 }, (_, cell) => {
    const start = Math.floor(cell / 120) * span;
    const turn = 2 * Math.cos((2 * Math.PI * 440 * 2 ** ((36 + (cell % 120) / 2 - 69) / 12)) / rate);
    let [last, before] = [0, 0];
    for (let at = 0; at < span; at++) {
      const next = left[start + at] * Math.sin((Math.PI * at) / span) ** 2 + turn * last - before;
      before = last;
      last = next;
    }
    return Math.sqrt(last * last + before * before - turn * last * before) / span;
  });
}

/** The cosine of the angle between two lists: 1 when they are alike. */
export function similarity(one, other) {
  const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
  return dot(one, other) / Math.sqrt(dot(one, one) * dot(other, other));
}

export function readWav(bytes) {
  const wav = new wavefile.WaveFile(bytes);
  wav.toBitDepth("32f");
  const [left, right] = /** @type {any} */ (wav.getSamples(false, Float32Array));
  return { rate: /** @type {any} */ (wav.fmt).sampleRate, left, right };
}

/** The part of `sound` from its first audible sample on. */
export function fromFirstSound({ rate, left, right }) {
  const start = left.findIndex((sample, at) => Math.max(Math.abs(sample), Math.abs(right[at])) > 1e-4);
  return { rate, left: left.subarray(start), right: right.subarray(start) };
}
