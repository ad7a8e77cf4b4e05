import assert from "node:assert/strict";
import { test } from "node:test";
import { isAudible } from "../harness/sound.mjs";
import { useBrowser } from "../harness/studio.mjs";

const open = useBrowser();

test("Compose pressed while the weights are on their way shows progress, and then plays", async (t) => {
  let release;
  const { studio } = await open(t, { obstruct: (server) => (release = server.hold(/models\//)) });
  await studio.press("Compose");
  await studio.control("progressbar", "Loading the composer");

  release();

  await studio.hears("music", isAudible);
});

for (const [what, path, message] of /** @type {const} */ ([
  ["the weights", /models\//, /The composer could not be loaded/],
  ["the worker's script", /pkg\/compute\.js/, /The composer could not be loaded/],
  ["the worker's module", /cavatina_compute_bg/, /The composer could not be loaded/],
  ["an instrument", /instruments\//, /could not be/],
  ["the audio module", /cavatina_audio_bg/, /could not be/],
])) {
  test(`a failed download of ${what} is explained, and Try again brings the music`, async (t) => {
    let mend;
    const { studio } = await open(t, { mayThrow: true, obstruct: (server) => (mend = server.fail(path)) });
    await studio.shows(message, ".notices");
    await studio.press("Compose");
    // A song that begins asks for the sound again, which would do the button's work for it.
    if (!message.source.includes("composer")) await studio.complete();
    await studio.shows(message, ".notices");

    mend();
    await studio.press("Try again");

    await studio.hears("music", isAudible);
    assert.equal(await studio.text(".notices"), "");
  });
}

test("a worker that dies leaves its bars, and Try again writes the same song", async (t) => {
  const { studio, page } = await open(t, { mayThrow: true });
  await studio.compose({ bars: 2000 });
  await studio.shows(/Writing bar [2-9]/);
  const [seed] = await studio.shows(/Seed \d+/);

  const worker = page.workers().find((worker) => worker.url().endsWith("compute.js"));
  await worker.evaluate(() => reportError(new Error("a crash made by the test")));

  await studio.shows(/The composer stopped unexpectedly/, ".notices");
  assert.ok(await studio.isEnabled("Download MIDI"));
  await studio.press("Try again");
  await studio.shows(/Writing bar [2-9]/);
  assert.ok((await studio.text()).includes(seed));
});

test("a page whose own module does not arrive says so", async (t) => {
  const { studio } = await open(t, { mayThrow: true, obstruct: (server) => server.fail(/cavatina_web_bg/) });

  await studio.shows(/The studio could not be loaded/);
});

test("the page says so when the browser holds the sound back", async (t) => {
  const holdBack = () => {
    globalThis.AudioContext = class extends AudioContext {
      constructor(options) {
        super(options);
        this.suspend();
      }
      resume = () => new Promise(() => {});
    };
  };
  const { studio } = await open(t, { prepare: (page) => page.evaluateOnNewDocument(holdBack) });

  await studio.press("Compose");

  await studio.shows(/The browser is holding the sound back/, ".notices");
});
