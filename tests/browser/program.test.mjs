import assert from "node:assert/strict";
import { test } from "node:test";
import { Desk } from "../harness/program.mjs";
import { isAudible } from "../harness/sound.mjs";
import { useBrowser } from "../harness/studio.mjs";

const open = useBrowser();

test("`cavatina serve` listens on loopback and serves a working studio from inside the program", async (t) => {
  const desk = await (await Desk.create()).serve();
  t.after(() => desk.close());
  const { url } = desk;

  const { studio } = await open(t, { url });
  await studio.press("Compose");

  await studio.hears("music", isAudible);
  assert.ok((await fetch(`${url}pkg/cavatina_gpu_bg.wasm`, { method: "HEAD" })).ok, "the WebGPU module is inside");
});
