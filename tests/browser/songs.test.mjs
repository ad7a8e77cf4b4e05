import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { writeMidi } from "midi-file";
import { isAudible } from "../harness/sound.mjs";
import { eventually, useBrowser } from "../harness/studio.mjs";

const open = useBrowser();

/** The notes of one part in some bars of 4/4, counted from 1. */
function notesIn(song, part, first, last) {
  const notes = song.parts[part].notes.filter(({ time }) => time >= 4 * (first - 1) && time < 4 * last);
  return notes.map(({ time, noteNumber, velocity }) => [time, noteNumber, velocity]);
}

async function openFile(t, studio, name, bytes) {
  const folder = await mkdtemp(join(tmpdir(), "cavatina-"));
  t.after(() => rm(folder, { recursive: true }));
  const path = join(folder, name);
  await writeFile(path, bytes);
  const [chooser] = await Promise.all([studio.page.waitForFileChooser(), studio.press("Open MIDI")]);
  await chooser.accept([path]);
}

test("a typed form and chords are played, and a song's own can be taken into the fields and edited", async (t) => {
  const { studio } = await open(t);
  await studio.pick("Meter", "3/4");
  await studio.compose({ form: "i1 A2 B2", chords: "Dm Bb F C" });
  const typed = await studio.song();
  assert.deepEqual([typed.meter, typed.sharps, typed.sections], ["3/4", -1, ["Intro", "Verse", "Chorus"]]);
  assert.deepEqual(typed.chords, ["Dm", "Bb", "F", "C", "Dm"]);

  await studio.press("Keep these chords");
  await studio.press("Keep these chords");

  const field = await studio.control("textbox", "Chords");
  assert.equal(await field.evaluate((input) => input.value), "Dm | Bb | F | C | Dm |");
});

test("mood, range and the DQN guide reach the composer, and the guide loads only when it is chosen", async (t) => {
  const { studio, server } = await open(t);
  await studio.pick("Mood", "Energetic");
  await studio.press("More settings");
  await studio.type("Melody range", "C3-C4");
  await studio.compose({ seed: 1, bars: 8 });
  const first = await studio.song();
  assert.ok(first.tempo >= 119 && first.parts[0].notes.every(({ noteNumber }) => noteNumber >= 48 && noteNumber <= 60));
  assert.ok(!server.requests.some(({ path }) => path.includes("dqn")));

  await studio.pick("Theory guide", "DQN");
  await studio.press("Compose");

  assert.notDeepEqual((await studio.song()).parts[0].notes, first.parts[0].notes);
  assert.ok(server.requests.some(({ path }) => path.includes("dqn")));
});

test("choosing the band adds bass and drums to the present song, and they are heard", async (t) => {
  const { studio } = await open(t);
  await studio.compose({ seed: 2, form: "B16" });
  const trio = await studio.song();

  await studio.pick("Ensemble", "Band");
  await studio.press("Solo Drums");

  await studio.hears("the drums", isAudible);
  const band = await studio.song();
  assert.deepEqual(
    band.parts.map(({ name }) => name),
    ["Melody", "Bridge", "Piano", "Bass", "Drums"],
  );
  assert.deepEqual(notesIn(band, 2, 1, 16), notesIn(trio, 2, 1, 16));
  await studio.pick("Ensemble", "Trio");
  await studio.control("radio", "Before");
  assert.equal((await studio.song()).parts.length, 3);
  await (await studio.control("radio", "Before")).click();
  assert.deepEqual(await studio.song(), band);
});

test("a section chosen in the roll is redone in takes, and the one that is kept is the song", async (t) => {
  const { studio, page } = await open(t);
  await studio.compose({ seed: 2, form: "A4 B4 A4" });
  const before = await studio.song();
  const roll = await (await page.$(".roll canvas")).boundingBox();
  await page.mouse.click(roll.x + 36 + 5.5 * 76, roll.y + 12);
  await studio.pick("Part", "Melody");

  await studio.press("Redo");
  await (await studio.control("radio", "Take 3")).click();
  const third = await studio.song();
  await (await studio.control("radio", "Before")).click();
  assert.deepEqual(await studio.song(), before);
  await (await studio.control("radio", "Take 3")).click();
  await studio.press("Keep this take");

  assert.deepEqual(await studio.song(), third);
  assert.notDeepEqual(notesIn(third, 0, 5, 8), notesIn(before, 0, 5, 8));
  assert.deepEqual(
    [notesIn(third, 0, 1, 4), notesIn(third, 0, 9, 12)],
    [notesIn(before, 0, 1, 4), notesIn(before, 0, 9, 12)],
  );
  assert.deepEqual(third.parts.slice(1), before.parts.slice(1));
  assert.doesNotMatch(await studio.text(".song"), /Take 1/);
  await studio.hears("the take", isAudible);
});

test("a range outside the song is named, and a cancelled continuation gives the song back", async (t) => {
  const { studio } = await open(t);
  await studio.compose({ seed: 2, bars: 4 });
  const before = await studio.song();

  await studio.type("Bars to redo", "3-9");
  await studio.press("Redo");
  await studio.shows(/The song has 4 bars, so bars 3-9 reach outside it/, ".notices");
  await studio.type("Bars", 1900);
  await studio.press("Continue");
  await studio.shows(/Writing bar \d{2,} of 1904/);
  await studio.press("Cancel");

  assert.deepEqual(await studio.song(), before);
});

test("a melody from a file is accompanied and continued, and a file that is not MIDI is named", async (t) => {
  const { studio } = await open(t);
  const tune = [60, 64, 67, 64, 65, 69, 67, 67].flatMap((noteNumber) => [
    { deltaTime: 0, type: "noteOn", channel: 0, noteNumber, velocity: 90 },
    { deltaTime: 192, type: "noteOff", channel: 0, noteNumber, velocity: 0 },
  ]);
  const tracks = [[{ deltaTime: 0, meta: true, type: "setTempo", microsecondsPerBeat: 600_000 }, ...tune]];
  await openFile(t, studio, "notes.mid", "C E G");
  await studio.shows(/cannot open .*notes\.mid: this is not a MIDI file/, ".notices");
  await openFile(
    t,
    studio,
    "tune.mid",
    Buffer.from(writeMidi({ header: { format: 0, numTracks: 1, ticksPerBeat: 96 }, tracks })),
  );
  await studio.shows(/C major\s+From a file · 100 BPM · 4\/4 · 4 bars/);

  await studio.press("Accompany");
  await studio.control("radio", "Take 3");
  await studio.press("Continue");
  await studio.shows(/36 bars/);

  const song = await studio.song();
  assert.deepEqual(
    notesIn(song, 0, 1, 4).map(([, pitch]) => pitch),
    [60, 64, 67, 64, 65, 69, 67, 67],
  );
  assert.ok(notesIn(song, 2, 1, 4).length > 8 && notesIn(song, 0, 5, 36).length > 30);
});

test("notes that break a rule are marked on request", async (t) => {
  const { studio, page } = await open(t);
  await studio.press("More settings");
  await studio.type("Melody range", "C2-C3");
  await studio.compose({ seed: 1, bars: 4 });
  await studio.complete();
  await studio.press("Pause");
  const redPixels = () =>
    page.$eval(".roll canvas", (canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.filter((red, at) => at % 4 === 0 && red === 0xb3 && data[at + 1] === 0x26).length;
    });
  assert.equal(await redPixels(), 0);

  await studio.press("Mark notes that break a rule");

  await eventually("the marks", async () => (await redPixels()) > 100);
});

test("Compare shows the five systems beside real songs, and the present song among them", async (t) => {
  const { studio } = await open(t);
  await studio.compose({ bars: 16 });
  await studio.complete();

  await studio.press("Compare");

  await studio.shows(
    /POP909.*±.*Transformer-XL.*Monte Carlo.*DQN.*Melody LSTM.*RL Tuner.*This song.*\d\.\d{3}/s,
    "dialog[open]",
  );
  await studio.shows(/Whole songs.*Theory reward.*Chord accuracy.*Phrase lengths.*Filling a gap/s, "dialog[open]");
});
