import assert from "node:assert/strict";
import { test } from "node:test";
import { readMidi } from "../harness/midi.mjs";
import { balance, fingerprint, fromFirstSound, level, peak, readWav, similarity } from "../harness/sound.mjs";
import { useBrowser } from "../harness/studio.mjs";

const open = useBrowser();

test("the MIDI file holds the three parts at the asked length, key and tempo, with the chosen instrument", async (t) => {
  const { studio } = await open(t);
  await studio.pick("Melody instrument", "Flute");
  await studio.compose({ seed: 7, bars: 32, key: "E♭ major", tempo: 90 });

  const { name, bytes } = await studio.download("Download MIDI");

  const { parts, tempo, sharps, lastOnset } = readMidi(bytes);
  assert.equal(name, "cavatina-7.mid");
  assert.deepEqual(
    parts.map((part) => part.name),
    ["Melody", "Bridge", "Piano"],
  );
  assert.deepEqual([parts[0].program, Math.round(tempo), sharps, Math.floor(lastOnset / 4) + 1], [73, 90, -3, 32]);
  for (const { name, notes, releases } of parts) {
    assert.ok(notes.length > 0, `${name} has notes`);
    assert.equal(releases.length, notes.length);
  }
  assert.match(await studio.text(), /E♭ major\s+Seed 7 · 90 BPM · 4\/4 · 32 bars/);
});

test("the WAV file is the whole song as it is heard", async (t) => {
  const { studio } = await open(t);
  await studio.compose({ seed: 7, bars: 8, tempo: 120 });
  await studio.drag("Piano", -0.5, 0.2);
  await studio.slide("Bridge level", -9);
  const { name, bytes } = await studio.download("Download WAV");
  const heard = await studio.recordFromTheStart(4);

  const wav = readWav(bytes);
  const seconds = wav.left.length / wav.rate;
  assert.equal(name, "cavatina-7.wav");
  assert.ok(seconds >= 16 && seconds < 28, `${seconds} s`);
  assert.ok(peak(wav) > 0.05 && peak(wav) < 1, `peak ${peak(wav)}`);
  assert.ok(level(wav.left.subarray(14 * wav.rate, 16 * wav.rate)) > -55, "the last bar sounds");
  assert.ok(level(wav.left.subarray(-wav.rate / 20)) < -60, "the end has died away");

  const { rate, left, right } = fromFirstSound(wav);
  const opening = { rate, left: left.subarray(0, 4 * rate), right: right.subarray(0, 4 * rate) };
  const alike = similarity(fingerprint(opening, 4), fingerprint(heard, 4));
  assert.ok(alike > 0.95, `similarity ${alike}`);
  for (const ear of ["left", "right"]) {
    assert.ok(
      Math.abs(level(opening[ear]) - level(heard[ear])) < 1,
      `${ear}: ${level(opening[ear])}, ${level(heard[ear])}`,
    );
  }
});

test("the WAV file has the parts spread around the head from the start", async (t) => {
  const { studio } = await open(t);
  await studio.compose({ seed: 7, bars: 16, tempo: 240 });
  const balanceOf = async (part) => {
    await studio.press(`Solo ${part}`);
    const wav = readWav((await studio.download("Download WAV")).bytes);
    await studio.press(`Solo ${part}`);
    return balance(wav);
  };

  const [bridge, piano] = [await balanceOf("Bridge"), await balanceOf("Piano")];

  assert.ok(bridge > 1.5 && piano < -1.5, `Bridge ${bridge} dB, Piano ${piano} dB`);
});

test("a WAV export shows its progress, and after Stop saves nothing and can be started again", async (t) => {
  const { studio } = await open(t);
  await studio.compose({ seed: 7, bars: 100, tempo: 30 });
  await studio.press("Download WAV");
  await studio.control("progressbar", "Rendering the WAV file");

  await studio.press("Stop");
  await studio.compose({ seed: 8, bars: 1, tempo: 120 });

  assert.equal((await studio.download("Download WAV")).name, "cavatina-8.wav");
});
