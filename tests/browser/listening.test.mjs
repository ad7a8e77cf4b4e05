// Each method from its link to its report. The clips are tones, and the listener likes them the better the higher.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Listener } from "../harness/listener.mjs";
import { Desk } from "../harness/program.mjs";
import { isAudible, level } from "../harness/sound.mjs";
import { eventually, useBrowser } from "../harness/studio.mjs";

const TONES = { alderwood: 300, birchwood: 600, cedarwood: 900 };
const FILES = Object.keys(TONES).map((name) => `${name}.wav`);
const PHONE = { width: 360, height: 700, isMobile: true, hasTouch: true };
const open = useBrowser();
let desk;

before(async () => {
  desk = await (await Desk.create()).serve();
  for (const [name, hertz] of Object.entries(TONES)) await desk.tone(`${name}.wav`, hertz);
});
after(() => desk.close());

async function follow(t, args, options = {}) {
  const address = await desk.publish(...args);
  const { studio, page } = await open(t, { url: `${desk.url}listen.html?study=${address}`, ...options });
  return { address, studio, page, listener: new Listener(studio) };
}

/** The mean of each system in the study's summary, once all answers are in. */
async function means({ studio, address }, scale = "Quality") {
  await studio.shows(/have been received/);
  const rows = (await desk.table(address, "summary.csv")).filter((row) => row.scale === scale);
  return Object.fromEntries(rows.map(({ system, mean }) => [system, Number(mean)]));
}

const GRADES = { 300: "1 Bad", 600: "3 Fair", 900: "5 Excellent" };
const rate = (listener) => async () => listener.choose("Quality", GRADES[await listener.hear()]);

test("ratings: a clip is heard before it is rated, on a phone, and nothing that reaches the page names it", async (t) => {
  const seen = [];
  const prepare = (page) =>
    page.on("response", (reply) =>
      seen.push(reply.text().then((text) => [reply.url(), JSON.stringify(reply.headers()), text].join(), String)),
    );
  const run = await follow(t, [...FILES, "--title", "<b>Trees</b>"], { viewport: PHONE, prepare });
  const { studio, page, listener } = run;

  await studio.shows(/<b>Trees<\/b>/);
  await listener.begin("Professional");
  await listener.take(3, async () => {
    assert.ok(await page.$eval("fieldset", (fieldset) => fieldset.disabled));
    await rate(listener)();
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  });

  assert.deepEqual(await means(run), { alderwood: 1, birchwood: 3, cedarwood: 5 });
  assert.equal((await desk.table(run.address, "ratings.csv"))[0].group, "professional");
  assert.doesNotMatch(
    (await Promise.all(seen)).join(),
    /(alder|birch|cedar)wood|\.cvw|\.cvi|cavatina_(compute|web|audio)/,
  );
});

test("preference: the chosen version wins, whichever side it is on", async (t) => {
  const run = await follow(t, [...FILES, "--method", "preference"]);
  const { listener } = run;

  await listener.begin();
  await listener.take(3, async () => {
    const [a, b] = [await listener.hear("A"), await listener.hear("B")];
    await listener.choose("Quality", `${a > b ? "A" : "B"} is better`);
  });

  assert.deepEqual(await means(run), { alderwood: 0, birchwood: 0.5, cedarwood: 1 });
  assert.match(await (await desk.organise(`/${run.address}/results/report.html`)).text(), /p, binomial/);
});

test("ranking: each scale gets its own order, and a place can be taken back", async (t) => {
  const run = await follow(t, [...FILES, "--method", "ranking", "--scales", "High,Low"]);
  const { listener } = run;

  await listener.begin();
  await listener.take(1, async () => {
    const pitches = { A: await listener.hear("A"), B: await listener.hear("B"), C: await listener.hear("C") };
    const rising = Object.keys(pitches).sort((one, other) => pitches[one] - pitches[other]);
    for (const name of [`${rising[0]} unplaced`, `${rising[2]} unplaced`, `${rising[0]} 1st`])
      await listener.choose("High", name);
    for (const letter of [rising[1], rising[0]]) await listener.choose("High", `${letter} unplaced`);
    for (const letter of rising) await listener.choose("Low", `${letter} unplaced`);
  });

  assert.deepEqual(await means(run, "High"), { alderwood: 1, birchwood: 2, cedarwood: 3 });
  assert.deepEqual(await means(run, "Low"), { alderwood: 3, birchwood: 2, cedarwood: 1 });
});

test("scores: a subset of the clips is marked out of 100, after a practice that does not count", async (t) => {
  const run = await follow(t, [...FILES, "--method", "score", "--subset", "2", "--practice"]);
  const { studio, listener } = run;

  await listener.begin();
  await studio.shows(/Practice/);
  await listener.hear();
  await studio.slide("Quality", 1);
  await studio.press("Next");
  await listener.take(2, async () => studio.slide("Quality", (await listener.hear()) / 10));

  const scored = Object.entries(await means(run));
  assert.ok(scored.length === 2 && scored.every(([system, mean]) => mean === TONES[system] / 10), `${scored}`);
});

test("MUSHRA: only the playing version's slider moves, and a missed reference is screened out", async (t) => {
  const run = await follow(t, [FILES[0], FILES[2], "--method", "mushra", "--reference", "alderwood"]);
  const { studio, page, listener } = run;
  const score = async () => {
    await listener.hear("Reference");
    for (const letter of "ABCD") {
      const hertz = await listener.hear(letter);
      assert.deepEqual(await page.$$eval(".marks input:enabled", (all) => all.map((one) => one.ariaLabel)), [
        `Score of ${letter}`,
      ]);
      await studio.slide(`Score of ${letter}`, hertz / 10);
    }
  };

  await listener.begin();
  await studio.shows(/Practice/);
  await score();
  await studio.press("Next");
  await listener.take(1, score);

  assert.deepEqual(await means(run), {});
  const rows = await desk.table(run.address, "ratings.csv");
  const scores = Object.fromEntries(rows.map(({ system, score }) => [system, Number(score)]));
  assert.deepEqual(scores, { "Hidden reference": 30, "Anchor 7 kHz": 30, "Anchor 3.5 kHz": 30, cedarwood: 90 });
  assert.match(rows[0].left_out, /hidden reference below 90/);
});

test("a reload, a closed tab and a dead server lose nothing, and the organiser sees who is incomplete", async (t) => {
  const run = await follow(t, FILES);
  const { studio, page, listener } = run;
  await listener.begin();
  await rate(listener)();
  await studio.press("Next");
  await studio.shows(/Saved/);
  assert.equal((await desk.table(run.address, "ratings.csv"))[0].complete, "no");

  await rate(listener)();
  await page.reload();
  await studio.shows(/Trial 2 of 3/);
  await desk.kill();
  await studio.press("Next");
  await studio.shows(/answers are kept here/);
  const url = page.url();
  await page.goto("about:blank");
  await desk.serve();
  await page.goto(url);
  await listener.take(3, rate(listener), 3);

  assert.deepEqual(await means(run), { alderwood: 1, birchwood: 3, cedarwood: 5 });
  assert.deepEqual(
    (await desk.table(run.address, "ratings.csv")).map((row) => row.complete),
    ["yes", "yes", "yes"],
  );
});

test("a study that is deleted and published again starts empty, and a closed one says so at once", async (t) => {
  const { address, studio, page, listener } = await follow(t, [FILES[0]]);
  await listener.begin();
  await listener.take(1, rate(listener));
  await studio.shows(/have been received/);
  const body = await (await desk.organise(`/${address}`)).arrayBuffer();
  await desk.organise(`/${address}`, { method: "DELETE" });
  await desk.organise("", { method: "POST", body });

  await page.reload();
  await studio.shows(/I agree to take part/);
  assert.deepEqual(await desk.table(address, "ratings.csv"), []);
  await desk.organise(`/${address}/open`, { method: "PUT", body: "false" });
  await page.reload();
  await studio.shows(/This test is closed/);
});

test("a switch keeps the position and does not click, and silence follows the end, at another sample rate", async (t) => {
  // Each is a low tone that rises by 20 Hz a second, and they are in opposite phase.
  const sweep = (sign) => (time) => sign * 0.3 * Math.sin(2 * Math.PI * (200 + 10 * time) * time);
  const files = [await desk.record("up.wav", 8, sweep(1)), await desk.record("down.wav", 8, sweep(-1))];
  const { studio, page, listener } = await follow(t, [...files, "--method", "preference"], { sampleRate: 44_100 });
  await listener.begin();
  await studio.press("Play A");
  await studio.hears("the clip", isAudible);

  const recording = studio.record(3);
  for (const key of "BABAB") await page.keyboard.press(key, { delay: 150 });
  const { left, rate } = await recording;

  const peak = left.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
  const steepest = left.reduce((most, sample, at) => Math.max(most, at && Math.abs(sample - left[at - 1])), 0);
  assert.ok(steepest < (1.3 * peak * 2 * Math.PI * 360) / rate, `a step of ${steepest}, with a peak of ${peak}`);
  const dips = Array.from(
    { length: left.length / 64 },
    (_, at) => level(left.subarray(64 * at, 64 * at + 64)) < level(left) - 20,
  );
  assert.ok(dips.includes(true), "the sound fades out before it fades in");
  // Its square does not depend on the sign. If the position holds, it is one smooth sweep through every switch.
  const square = (start) => (at) => Math.sin(2 * Math.PI * (200 + 10 * (start + at / rate)) * (start + at / rate)) ** 2;
  const misfit = (start) => {
    let [sum, model] = [0, square(start)];
    for (let at = 0; at < left.length; at += 331) sum += ((left[at] / peak) ** 2 - model(at)) ** 2;
    return sum / (left.length / 331);
  };
  const best = Math.min(...Array.from({ length: 50_000 }, (_, step) => misfit(step / 10_000)));
  assert.ok(best < 0.03, `the sweep is broken: ${best}`);

  await studio.control("button", "Play B");
  assert.equal(await (await studio.control("slider", "Position")).evaluate((slider) => slider.valueAsNumber), 0);
  assert.ok((await studio.record(0.3)).left.every((sample) => sample === 0));
});

test("the headphone check is passed with two ears and failed through a loudspeaker", async (t) => {
  const { address, studio, listener } = await follow(t, [FILES[0], "--headphones"]);
  const rounds = async (count, heard) => {
    let press = "Play";
    for (let round = 0; round < count; round++) {
      const [sound] = await Promise.all([studio.record(3.9, { fromSound: true }), studio.press(press)]);
      const levels = [0.3, 1.8, 3.3].map((start) =>
        level(heard(sound).subarray(start * sound.rate, (start + 0.4) * sound.rate)),
      );
      press = ["First", "Second", "Third"][levels.indexOf(Math.min(...levels))];
      await studio.hears("the end", (sound) => !isAudible(sound), 0.2);
    }
    await studio.press(press);
  };
  await listener.arrive();
  await studio.hears("silence", (sound) => !isAudible(sound));

  await rounds(2, ({ left, right }) => left.map((sample, at) => sample + right[at]));
  await studio.press("Try again");
  await rounds(5, ({ left }) => left);

  await listener.take(1, rate(listener));
  await studio.shows(/have been received/);
  assert.equal((await desk.table(address, "ratings.csv"))[0].headphones, "passed");
});

test("the studio links to a working audition, which can be taken by keyboard alone", async (t) => {
  const { studio, page } = await open(t, { url: desk.url });
  await page.goto(await (await studio.control("link", "Listening test")).evaluate((link) => link.href));
  const reach = (name) =>
    eventually(`the focus to reach ${name}`, async () => {
      await page.keyboard.press("Tab");
      return page.evaluate((name) => {
        const focused = document.activeElement;
        return (
          focused.matches("button, input") &&
          (focused.closest("fieldset") ?? focused.closest("label") ?? focused).textContent.includes(name)
        );
      }, name);
    });
  const operate = async (...names) => {
    for (const name of names) await reach(name).then(() => page.keyboard.press("Space"));
  };

  await operate("Lay listener", "I agree", "Start", "Play", "Continue", "Skip");
  await studio.shows(/Trial 1 of 6/);
  await operate("Play");
  await studio.hears("music", isAudible);
  await studio.shows(/Answer each question/);
  await operate("Melody", "Harmony", "Rhythm", "Coherence", "Overall", "Next");

  await studio.shows(/Saved/);
  assert.equal((await desk.table("audition", "ratings.csv")).length, 5);
});
