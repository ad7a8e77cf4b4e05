import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { isAudible } from "../harness/sound.mjs";
import { useBrowser } from "../harness/studio.mjs";

const PROGRAM =
  process.env.CAVATINA_PROGRAM ?? fileURLToPath(new URL("../../target/release/cavatina", import.meta.url));
const open = useBrowser();

test("`cavatina serve` listens on loopback and serves a working studio from inside the program", async (t) => {
  const server = spawn(PROGRAM, ["serve", "--port", "0"], { cwd: tmpdir(), stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => server.kill());
  const [line] = await once(createInterface({ input: server.stdout }), "line");
  const [url] = line.match(/http:\/\/127\.0\.0\.1:\d+\//);

  const { studio } = await open(t, { url });
  await studio.press("Compose");

  await studio.hears("music", isAudible);
  assert.ok((await fetch(`${url}pkg/cavatina_gpu_bg.wasm`, { method: "HEAD" })).ok, "the WebGPU module is inside");
});
