// Sixteen sources in a room, each moved every 21 ms: our stage against the browser's nodes and Resonance Audio.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { SITE } from "../harness/server.mjs";

const MODULE = join(SITE, "../wasm/wasm32-unknown-unknown/release/cavatina-bench-stage.wasm");

export default async function ({ browser, origin }) {
  const wasm = (await readFile(MODULE)).toString("base64");
  const page = await browser.newPage();
  try {
    await page.goto(`${origin}/bench/stage/page/index.html`);
    const speeds = await page.evaluate(async (script, wasm) => (await import(script)).race(wasm), "./race.mjs", wasm);
    const words = (speed) => `${speed.toFixed(1)}x real time`;
    const row = (peer, theirs, target) => {
      const { ours } = speeds;
      return {
        name: "16 moving sources in a room",
        ours: words(ours),
        peer,
        theirs: words(theirs),
        ratio: ours / theirs,
        target,
      };
    };
    return [
      row("HRTF PannerNode with a ConvolverNode", Math.max(speeds.pannersScheduled, speeds.pannersSet), 2),
      row("resonance-audio, third order", speeds.resonance, 3),
    ];
  } finally {
    await page.close();
  }
}
