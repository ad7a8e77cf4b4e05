// Times each contender in an OfflineAudioContext, fed by the same source nodes. Setting up is not timed.
//
// A contender connects the sources to the destination. One that can only be moved by script returns the
// function that does it; the context pauses for each step, and the cost of those pauses is not charged to it.

import { point, RATE, STEP_FRAMES } from "./scene.mjs";

const SOURCES = 16;
const SECONDS = 8;
const ROUNDS = 5;
/** Our room's time to fall 60 dB. A convolver that stops there has less to do than our whole tail would be. */
const ROOM_SECONDS = 1.1;

/** Returns each contender's best speed, as a multiple of real time. `wasm` is our module in base64. */
export async function race(wasm) {
  const module = await WebAssembly.compile(Uint8Array.from(atob(wasm), (byte) => byte.charCodeAt(0)));
  const contenders = {
    ours: (context, sources) => ours(context, sources, module),
    pannersScheduled,
    pannersSet,
    resonance,
  };
  for (const [name, contender] of Object.entries(contenders)) await checkSound(name, contender);

  const best = {};
  const paused = new Set();
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, contender] of Object.entries({ ...contenders, pausesAlone: () => () => {} })) {
      const { seconds, pauses, ears } = await render(contender, name === "pausesAlone" ? 0 : SOURCES, SECONDS, SECONDS);
      if (name in contenders && !ears.every((ear) => level(ear, SECONDS - 1, SECONDS) > -60)) {
        throw new Error(`${name} fell silent`);
      }
      best[name] = Math.min(best[name] ?? Infinity, seconds);
      if (pauses) paused.add(name);
    }
  }
  const speed = (name) => SECONDS / (best[name] - (paused.has(name) ? best.pausesAlone : 0));
  return Object.fromEntries(Object.keys(contenders).map((name) => [name, speed(name)]));
}

/** One source must be heard on the left, then on the right, and the room must ring on after it. */
async function checkSound(name, contender) {
  const [left, right] = (await render(contender, 1, 2, 2.3)).ears;
  const balance = (at) => level(left, at - 0.2, at + 0.2) - level(right, at - 0.2, at + 0.2);
  if (!(balance(0.5) > 2 && balance(1.5) < -2)) throw new Error(`${name} does not move its source`);
  if (!(level(left, 2.1, 2.3) > level(left, 0, 2) - 60)) throw new Error(`${name} has no room`);
}

function level(samples, from, to) {
  const part = samples.subarray(Math.round(from * RATE), Math.round(to * RATE));
  return 10 * Math.log10(part.reduce((sum, sample) => sum + sample * sample, 0) / part.length);
}

function noise(context, channels, seconds, envelope) {
  const buffer = context.createBuffer(channels, seconds * RATE, RATE);
  for (let channel = 0; channel < channels; channel++) {
    const samples = buffer.getChannelData(channel);
    samples.set(samples.map((_, frame) => (2 * Math.random() - 1) * envelope(frame / RATE)));
  }
  return buffer;
}

const stepsOf = (context) => Array.from({ length: Math.floor(context.length / STEP_FRAMES) }, (_, step) => step);

async function render(contender, count, soundingSeconds, seconds) {
  const context = new OfflineAudioContext(2, Math.round(seconds * RATE), RATE);
  const sources = Array.from({ length: count }, () => {
    const source = new AudioBufferSourceNode(context, { buffer: noise(context, 1, 1, () => 0.05), loop: true });
    source.start();
    source.stop(soundingSeconds);
    return source;
  });
  const move = await contender(context, sources);
  for (const step of move ? stepsOf(context) : []) {
    // Times are rounded up to a block, so this is safely the step's own.
    context.suspend(Math.max(0, step * STEP_FRAMES - 1) / RATE).then(() => {
      move(step);
      context.resume();
    });
  }
  const start = performance.now();
  const sound = await context.startRendering();
  const elapsed = (performance.now() - start) / 1000;
  return { seconds: elapsed, pauses: Boolean(move), ears: [sound.getChannelData(0), sound.getChannelData(1)] };
}

async function ours(context, sources, module) {
  await context.audioWorklet.addModule(new URL("worklet.mjs", import.meta.url));
  const options = { numberOfInputs: sources.length, outputChannelCount: [2], processorOptions: { module } };
  const stage = new AudioWorkletNode(context, "stage", options);
  for (const [index, source] of sources.entries()) source.connect(stage, 0, index);
  stage.connect(context.destination);
  await new Promise((resolve, reject) => {
    stage.port.onmessage = resolve;
    stage.onprocessorerror = reject;
  });
}

/** One panner for each source and one shared convolver with a mono input. Returns each panner's axes. */
function connectPanners(context, sources) {
  const buffer = noise(context, 2, ROOM_SECONDS, (seconds) => 0.005 * 1000 ** (-seconds / ROOM_SECONDS));
  const room = new ConvolverNode(context, { buffer, disableNormalization: true });
  room.connect(context.destination);
  return sources.map((source) => {
    const panner = new PannerNode(context, { panningModel: "HRTF" });
    source.connect(panner).connect(context.destination);
    source.connect(room);
    const axes = [panner.positionX, panner.positionY, panner.positionZ];
    // Once a block is enough for steps, and cheaper than once a sample.
    for (const axis of axes) axis.automationRate = "k-rate";
    return axes;
  });
}

function pannersScheduled(context, sources) {
  for (const [source, axes] of connectPanners(context, sources).entries()) {
    for (const step of stepsOf(context)) {
      for (const [axis, metres] of point(source, step).entries()) {
        axes[axis].setValueAtTime(metres, (step * STEP_FRAMES) / RATE);
      }
    }
  }
}

function pannersSet(context, sources) {
  const panners = connectPanners(context, sources);
  return (step) => {
    for (const [source, axes] of panners.entries()) {
      for (const [axis, metres] of point(source, step).entries()) axes[axis].value = metres;
    }
  };
}

async function resonance(context, sources) {
  const walls = Object.fromEntries(["left", "right", "front", "back"].map((wall) => [wall, "wood-panel"]));
  const scene = new globalThis.ResonanceAudio(context, {
    ambisonicOrder: 3,
    dimensions: { width: 8, height: 4, depth: 10 },
    materials: { ...walls, down: "parquet-on-concrete", up: "acoustic-ceiling-tiles" },
  });
  scene.output.connect(context.destination);
  const placed = sources.map((source) => {
    const placed = scene.createSource();
    source.connect(placed.input);
    return placed;
  });
  // It decodes its ears in the background, and has no public way to tell when that is done.
  while (!scene._listener._renderer._isRendererReady) await new Promise((resolve) => setTimeout(resolve, 10));
  return (step) => {
    for (const [index, source] of placed.entries()) source.setPosition(...point(index, step));
  };
}
