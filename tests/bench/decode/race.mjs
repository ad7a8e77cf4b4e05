// Runs in the page. A contender takes `count` steps, numbered from `first`, and returns the last one's scores.

import * as ort from "/node_modules/onnxruntime-web/dist/ort.wasm.min.mjs";
import init, { Probe } from "/pkg/cavatina_compute.js";

const ROUNDS = 7;
const STEPS = 400;
/** Kind, onset, pitch, length and velocity. */
const FIELDS_OF_A_NOTE = 5;

const contenders = {};
let shape;

export async function openOurs() {
  await init();
  const probe = await Probe.open({}, await (await fetch("/models/pop.cvw")).bytes(), false);
  contenders.ours = (first, count) => probe.run(first, count);
  const [layers, width, heads, window, slots, rows, ...rest] = probe.shape;
  const fields = Array.from({ length: FIELDS_OF_A_NOTE }, (_, field) => {
    const [slots, rows, hidden, classes] = rest.slice(4 * field);
    return { slots, rows, hidden, classes };
  });
  shape = { layers, width, heads, window, step: { slots, rows }, fields };
  return shape;
}

export async function openPeer(precision, base64) {
  ort.env.wasm.numThreads = 1;
  const options = { executionProviders: ["wasm"], graphOptimizationLevel: "all" };
  const session = await ort.InferenceSession.create(Uint8Array.fromBase64(base64), options);
  const { layers, width, heads, window } = shape;
  const [headWidth, past] = [width / heads, window - 1];
  const lookups = Object.entries({
    step: shape.step,
    ...Object.fromEntries(shape.fields.map((f, i) => [`field${i}`, f])),
  });

  const feeds = { distances: new ort.Tensor(new Int32Array(window)) };
  for (const [name, { slots }] of lookups) feeds[name] = new ort.Tensor(new Int32Array(slots));
  for (let layer = 0; layer < layers; layer++) {
    feeds[`keys${layer}`] = new ort.Tensor(new Float32Array(width * past), [heads, headWidth, past]);
    feeds[`values${layer}`] = new ort.Tensor(new Float32Array(width * past), [heads, past, headWidth]);
  }

  contenders[precision] = async (first, count) => {
    let outputs;
    for (let step = first; step < first + count; step++) {
      const oldest = step % past;
      for (const [name, { slots, rows }] of lookups) {
        for (let slot = 0; slot < slots; slot++) feeds[name].data[slot] = (step * 31 + slot * 97) % rows;
      }
      for (let place = 0; place < past; place++) feeds.distances.data[place] = past - ((place - oldest + past) % past);
      outputs = await session.run(feeds);
      for (let layer = 0; layer < layers; layer++) {
        const [keys, values] = [feeds[`keys${layer}`].data, feeds[`values${layer}`].data];
        const [key, value] = [outputs[`key${layer}`].data, outputs[`value${layer}`].data];
        for (let column = 0; column < width; column++) keys[column * past + oldest] = key[column];
        for (let head = 0; head < heads; head++) {
          values.set(value.subarray(head * headWidth, (head + 1) * headWidth), (head * past + oldest) * headWidth);
        }
      }
    }
    return outputs.scores.data;
  };
}

/** Each contender's best round, in milliseconds a step. */
export async function race() {
  const [best, opening] = [{}, {}];
  const classes = shape.fields.reduce((sum, field) => sum + field.classes, 0);
  for (const [name, run] of Object.entries(contenders)) {
    opening[name] = await run(0, shape.window);
    if (opening[name].length !== classes || !opening[name].every(Number.isFinite)) throw new Error(`${name} is broken`);
  }
  for (const name of ["int8", "uint8"]) {
    const errors = opening[name].map((score, index) => score - opening.fp32[index]);
    if (!(Math.hypot(...errors) < 0.1 * Math.hypot(...opening.fp32)))
      throw new Error(`${name} is not the fp32 network`);
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, run] of Object.entries(contenders)) {
      const start = performance.now();
      await run(shape.window + round * STEPS, STEPS);
      best[name] = Math.min(best[name] ?? Infinity, (performance.now() - start) / STEPS);
    }
  }
  return best;
}
