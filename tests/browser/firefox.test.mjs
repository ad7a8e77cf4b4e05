import assert from "node:assert/strict";
import { test } from "node:test";
import { launchFirefox } from "../harness/browser.mjs";
import { readMidi } from "../harness/midi.mjs";
import { balance, isAudible, peak, readWav } from "../harness/sound.mjs";
import { eventually, useBrowser } from "../harness/studio.mjs";

const open = useBrowser(launchFirefox);

/** Firefox will not start a live context on a machine with no sound card, so the worklet gets an offline one. */
function playOffline() {
  /** @type {any} */ (globalThis).AudioContext = class extends OfflineAudioContext {
    constructor() {
      super(2, 3 * 48_000, 48_000);
      globalThis.offline = this;
    }
    get state() {
      return /** @type {const} */ ("running");
    }
    resume = async () => {};
  };
}

test("in Firefox a song is composed, dragged, played by the worklet and downloaded", async (t) => {
  const { studio, page } = await open(t, { prepare: (page) => page.evaluateOnNewDocument(playOffline) });
  await studio.compose({ seed: 7, bars: 8, tempo: 120 });
  await studio.press("Solo Piano");
  await studio.drag("Piano", -0.45, 0);

  const midi = readMidi((await studio.download("Download MIDI")).bytes);
  const wav = readWav((await studio.download("Download WAV")).bytes);
  await eventually("the instruments", async () => !(await studio.text()).includes("Loading"));
  const played = await page.evaluate(async () => {
    const buffer = await globalThis.offline.startRendering();
    return { left: [...buffer.getChannelData(0)], right: [...buffer.getChannelData(1)] };
  });

  assert.equal(Math.floor(midi.lastOnset / 4) + 1, 8);
  assert.ok(wav.left.length >= 16 * wav.rate);
  for (const sound of [wav, played]) {
    assert.ok(
      isAudible(sound) && peak(sound) < 1 && balance(sound) > 3,
      `peak ${peak(sound)}, balance ${balance(sound)}`,
    );
  }
  assert.equal(await studio.text(".notices"), "");
});
