import assert from "node:assert/strict";
import { test } from "node:test";
import { readMidi } from "../harness/midi.mjs";
import { isAudible, peak } from "../harness/sound.mjs";
import { eventually, useBrowser } from "../harness/studio.mjs";

const open = useBrowser();

/** How many pixels of the piano roll are in a strong colour, as only notes are. */
function notePixels(page) {
  return page.$eval(".roll canvas", (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const isNote = (at) => data[at + 3] > 100 && Math.abs(data[at] - data[at + 2]) > 80;
    return data.filter((_, at) => at % 4 === 0 && isNote(at)).length;
  });
}

test("the first press of Compose makes sound and draws notes, after at most 8 MB from a plain file server", async (t) => {
  const { studio, page, server } = await open(t);
  await studio.control("button", "Compose");
  assert.equal(await notePixels(page), 0);

  await studio.press("Compose");

  const bytes = server.bytesUntil(await studio.firstSound());
  assert.ok(bytes > 1e6 && bytes <= 8e6, `${bytes} bytes`);
  await studio.hears("music", (sound) => isAudible(sound) && peak(sound) < 1);
  await eventually("notes in the piano roll", async () => (await notePixels(page)) > 500);
  await studio.shows(/Using SIMD/);
  const missing = server.requests.filter(({ status }) => status >= 400);
  assert.deepEqual(missing, []);
});

test("each press gives a new song until its seed is kept", async (t) => {
  const { studio } = await open(t);
  const song = async () => {
    await studio.compose({ bars: 4 });
    return (await studio.download("Download MIDI")).bytes;
  };

  const [first, second] = [await song(), await song()];
  await studio.press("Keep this seed");
  const kept = await song();
  await studio.slide("Adventurousness", 100);

  assert.notDeepEqual(first, second);
  assert.deepEqual(kept, second);
  assert.notDeepEqual(await song(), kept);
});

test("the downloads wait while bars stream in, and Cancel keeps the bars so far", async (t) => {
  const { studio } = await open(t);
  await studio.compose({ seed: 1, bars: 2000 });
  await studio.shows(/Writing bar \d{2,} of 2000/);
  await studio.hears("music before the song is complete", isAudible);
  assert.equal(await studio.isEnabled("Download MIDI"), false);
  assert.equal(await studio.isEnabled("Download WAV"), false);

  await studio.press("Cancel");

  const midi = readMidi((await studio.download("Download MIDI")).bytes);
  const bars = Number((await studio.shows(/(\d+) bars/))[1]);
  assert.ok(bars >= 9 && bars < 2000, `${bars} bars`);
  assert.equal(Math.floor(midi.lastOnset / 4) + 1, bars);
  await studio.hears("the kept bars", isAudible);
});

test("Compose pressed during a song replaces it with no bar of the old one", async (t) => {
  const { studio } = await open(t);
  await studio.compose({ seed: 5, bars: 4 });
  const alone = await studio.download("Download MIDI");

  await studio.compose({ seed: 6, bars: 2000 });
  await studio.shows(/Writing bar [2-9]/);
  await studio.compose({ seed: 5, bars: 4 });

  assert.deepEqual(await studio.download("Download MIDI"), alone);
});

test("impossible settings are named and leave the song alone", async (t) => {
  const { studio } = await open(t);
  await studio.compose({ seed: 3, bars: 2 });
  await studio.complete();

  for (const [settings, message] of [
    [{ bars: 0 }, /A song has 1 to 2000 bars, not 0/],
    [{ bars: 2, tempo: 900 }, /The tempo must be 30 to 300/],
    [{ tempo: "1e" }, /The tempo is a number/],
    [{ tempo: "", chords: "C Hm" }, /"Hm" is not a chord/],
    [{ chords: "", form: "A8 B8" }, /The form has 16 bars/],
    [{ form: "", seed: "<b>lucky</b>" }, /A seed is a whole number/],
  ]) {
    await studio.compose(settings);
    await studio.shows(message, "form [role=alert]");
    assert.match(await studio.text(), /Seed 3 .* 2 bars/);
  }
});
