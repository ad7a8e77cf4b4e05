// One decoding step with a full cache, on one thread: our SIMD kernels against onnxruntime-web.

import { peerModel } from "./decode/graph.mjs";

export default async function ({ browser, origin }) {
  const page = await browser.newPage();
  try {
    await page.goto(`${origin}/bench/decode/index.html`);
    const call = (name, ...args) =>
      page.evaluate(async (script, name, args) => (await import(script))[name](...args), "./race.mjs", name, args);
    const shape = await call("openOurs");
    for (const precision of ["fp32", "int8", "uint8"]) {
      await call("openPeer", precision, Buffer.from(peerModel(shape, precision)).toString("base64"));
    }
    const { ours, ...peers } = await call("race");
    const [precision, theirs] = Object.entries(peers).sort(([, a], [, b]) => a - b)[0];
    return [
      {
        name: "One decoding step, full cache, one thread",
        ours: `${ours.toFixed(3)} ms`,
        peer: "onnxruntime-web, the faster of fp32 and int8",
        theirs: `${theirs.toFixed(3)} ms (${precision})`,
        ratio: theirs / ours,
        target: 2,
      },
    ];
  } finally {
    await page.close();
  }
}
