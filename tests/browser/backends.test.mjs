// WebGPU runs on Chromium's software adapter here, which shows that results are right and not how fast they are.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launchChromium } from "../harness/browser.mjs";
import { isAudible } from "../harness/sound.mjs";
import { eventually, useBrowser } from "../harness/studio.mjs";

const open = useBrowser(() => launchChromium(["--enable-unsafe-webgpu"]));

async function computeWorker(studio) {
  await studio.control("button", "Compose");
  await eventually("the composer", async () => !(await studio.text()).includes("Loading the composer"));
  return studio.page.workers().find((worker) => worker.url().endsWith("compute.js"));
}

/** Runs in the worker: keeps the device that the WebGPU module opens. */
function keepDevice() {
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (options) {
    globalThis.device = await requestDevice.call(this, options);
    return globalThis.device;
  };
}

test("WebGPU and SIMD give the same scores, before and after the cache fills", async (t) => {
  const { studio } = await open(t);
  const worker = await computeWorker(studio);

  const { onGpu, scores } = await worker.evaluate(async () => {
    const [{ Probe }, { gpuHost }] = [await import("./cavatina_compute.js"), await import("./gpu-host.js")];
    const weights = await (await fetch("../models/pop.cvw")).bytes();
    const [simd, gpu] = [await Probe.open(gpuHost, weights, false), await Probe.open(gpuHost, weights, true)];
    const scores = [];
    for (const [first, steps] of [
      [0, 1],
      [1, 20],
      [21, simd.shape[3]],
    ]) {
      scores.push([[...(await simd.run(first, steps))], [...(await gpu.run(first, steps))]]);
    }
    return { onGpu: [simd.onGpu, gpu.onGpu], scores };
  });

  assert.deepEqual(onGpu, [false, true]);
  for (const [simd, gpu] of scores) {
    const largest = Math.max(...simd.map((score, index) => Math.abs(score - gpu[index])));
    assert.ok(Math.max(...simd) - Math.min(...simd) > 5 && largest < 0.02, `the logits differ by ${largest}`);
  }
});

test("a song is written on WebGPU, and the page says so", async (t) => {
  const { studio } = await open(t);
  await studio.chooseBackEnd("WebGPU");

  await studio.compose({ seed: 4, bars: 1 });

  const { parts } = await studio.song();
  assert.ok(parts[0].notes.length > 0 && parts[2].notes.length > 0);
  assert.equal(await studio.text(".in-use"), "Using WebGPU.");
});

test("when the device is lost, SIMD finishes the song and the page says why", async (t) => {
  const { studio } = await open(t, { mayThrow: true });
  const worker = await computeWorker(studio);
  await worker.evaluate(keepDevice);
  await studio.chooseBackEnd("WebGPU");
  await studio.compose({ seed: 4, bars: 40 });
  await studio.shows(/Writing bar [2-9]/);
  assert.equal(await studio.text(".in-use"), "Using WebGPU.");

  await worker.evaluate(() => globalThis.device.destroy());

  await studio.shows(/Using SIMD\. The GPU device was lost/, ".in-use");
  const { lastOnset } = await studio.song();
  assert.equal(Math.floor(lastOnset / 4) + 1, 40);
  await studio.hears("music", isAudible);
  assert.equal(await studio.text(".notices"), "");
});

test("without its module, WebGPU gives way to SIMD", async (t) => {
  const { studio } = await open(t, { obstruct: (server) => server.fail(/cavatina_gpu/) });
  await studio.chooseBackEnd("WebGPU");

  await studio.compose({ bars: 4 });

  await studio.shows(/Using SIMD\. WebGPU could not start/, ".in-use");
  await studio.hears("music", isAudible);
});

test("a real adapter is timed against SIMD after the first song, and the faster writes the next", async (t) => {
  const { studio } = await open(t);
  const worker = await computeWorker(studio);
  await worker.evaluate(
    () => void Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: false }),
  );

  await studio.compose({ bars: 16 });

  const [, simd, webgpu] = await studio.shows(/([\d.]+) ms on SIMD and ([\d.]+) ms on WebGPU/, ".speeds");
  await studio.compose({ bars: 1 });
  await studio.complete();
  assert.equal(await studio.text(".in-use"), Number(webgpu) < Number(simd) ? "Using WebGPU." : "Using SIMD.");
});
