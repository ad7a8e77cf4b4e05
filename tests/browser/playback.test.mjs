import assert from "node:assert/strict";
import { test } from "node:test";
import { balance, fingerprint, isAudible, isSilent, loudness, peak, similarity } from "../harness/sound.mjs";
import { eventually, useBrowser } from "../harness/studio.mjs";

const open = useBrowser();
const SONG = { seed: 7, bars: 48, tempo: 96 };

test("the louder ear follows a dragged part", async (t) => {
  const { studio } = await open(t);
  await studio.compose(SONG);
  await studio.press("Solo Piano");

  await studio.drag("Piano", -0.45, 0);
  assert.match(await studio.reading("Piano position"), /^(89|90|91)° left/);
  await studio.hears("the left ear louder", (sound) => isAudible(sound) && balance(sound) > 4);

  await studio.drag("Piano", 0.45, 0);
  await studio.hears("the right ear louder", (sound) => isAudible(sound) && balance(sound) < -4);
});

test("mute silences a part, and solo silences the others", async (t) => {
  const { studio } = await open(t);
  await studio.compose(SONG);
  await studio.hears("music", isAudible);

  await studio.press("Solo Melody");
  await studio.press("Mute Melody");
  await studio.hears("silence", isSilent);
  assert.ok(isSilent(await studio.record(2)));
  await studio.control("button", "Pause");

  await studio.press("Solo Melody");
  assert.ok(isAudible(await studio.record(2)));
});

test("level, distance and instrument each change what is heard", async (t) => {
  const { studio } = await open(t);
  await studio.compose(SONG);
  await studio.press("Solo Piano");
  await studio.complete();
  await eventually("the full piano", async () => !(await studio.text()).includes("Loading"));
  const plain = await studio.recordFromTheStart(2);

  await studio.slide("Piano level", -12);
  const softer = await studio.recordFromTheStart(2);
  await studio.drag("Piano", 0.75, -0.63);
  const farther = await studio.recordFromTheStart(2);
  await (await studio.control("combobox", "Piano instrument")).select("Church Organ");
  const organ = await studio.recordFromTheStart(2);

  const drop = loudness(plain) - loudness(softer);
  assert.ok(Math.abs(drop - 12) < 1, `${drop} dB`);
  assert.ok(loudness(farther) < loudness(softer) - 3, `${loudness(farther)} dB`);
  const alike = (one, other) => similarity(fingerprint(one, 2), fingerprint(other, 2));
  assert.ok(
    alike(plain, softer) > 0.95 && alike(farther, organ) < 0.9,
    `${alike(plain, softer)}, ${alike(farther, organ)}`,
  );
});

test("three parts at full level beside one ear stay below full scale", async (t) => {
  const { studio } = await open(t);
  await studio.compose(SONG);
  for (const part of ["Melody", "Bridge", "Piano"]) {
    await studio.slide(`${part} level`, 12);
    await studio.drag(part, -0.1, 0);
  }

  const loudest = peak(await studio.record(3));

  assert.ok(loudest > 0.7 && loudest <= 1, `peak ${loudest}`);
});

test("Pause brings silence and holds the place, and Play goes on from a seek", async (t) => {
  const { studio } = await open(t);
  await studio.compose(SONG);
  await studio.complete();
  await eventually("the playhead to move", async () => (await studio.position()) >= 1);

  await studio.press("Pause");
  await studio.hears("silence", isSilent);
  const paused = await studio.position();
  assert.ok(isSilent(await studio.record(1.5)));
  assert.equal(await studio.position(), paused);

  const opening = await studio.recordFromTheStart(2);
  await studio.slide("Position in the song", 70);
  const later = await studio.record(2);
  assert.ok(isAudible(later) && (await studio.position()) >= 71);
  assert.ok(similarity(fingerprint(opening, 2), fingerprint(later, 2)) < 0.9);
});

test("a click in the piano roll seeks to that bar, and the roll follows the playhead", async (t) => {
  const { studio, page } = await open(t);
  await studio.compose({ ...SONG, tempo: 120 });
  await studio.complete();
  await studio.press("Pause");
  await studio.slide("Position in the song", 0);
  const clickSixthBar = async () => {
    const before = await studio.position();
    await page.click(".roll canvas", { offset: { x: 36 + 76 * 5.25, y: 150 } });
    return eventually("a seek", async () => (await studio.position()) !== before && studio.position());
  };

  assert.equal(await clickSixthBar(), 10);
  await studio.slide("Position in the song", 60);
  assert.equal(await clickSixthBar(), 70);
});

test("after the last bar only silence follows, and the playhead returns to the start", async (t) => {
  const { studio } = await open(t);
  await studio.compose({ seed: 7, bars: 2, tempo: 200 });
  await studio.firstSound();

  await studio.control("button", "Play");

  await studio.hears("silence", isSilent);
  assert.equal(await studio.position(), 0);
});

test("pitch and rhythm are the same on devices at 16, 44.1, 48 and 96 kHz", async (t) => {
  const prints = [];
  for (const sampleRate of [48_000, 16_000, 44_100, 96_000]) {
    const { studio } = await open(t, { sampleRate });
    await studio.compose({ ...SONG, bars: 4 });
    await studio.complete();
    await studio.firstSound();
    const sound = await studio.recordFromTheStart(3);
    await studio.page.close();

    assert.equal(sound.rate, sampleRate);
    prints.push(fingerprint(sound, 3));
    const alike = similarity(prints[0], prints.at(-1));
    assert.ok(alike > 0.95, `${sampleRate} Hz: similarity ${alike}`);
  }
});
