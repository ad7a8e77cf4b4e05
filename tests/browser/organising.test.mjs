import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { after, before, test } from "node:test";
import { unzipSync } from "fflate";
import { Listener } from "../harness/listener.mjs";
import { Desk, rowsOf } from "../harness/program.mjs";
import { serveFiles } from "../harness/server.mjs";
import { SUB_PATH, useBrowser } from "../harness/studio.mjs";

const open = useBrowser();
let desk;

before(async () => {
  desk = await (await Desk.create()).serve();
  await desk.tone("low.wav", 300);
  await desk.tone("high.wav", 900);
});
after(() => desk.close());

async function give(page, label, ...names) {
  await (await page.waitForSelector(`label::-p-text(${label}) input`)).uploadFile(
    ...names.map((name) => desk.path(name)),
  );
}

async function preferTheHigher(studio) {
  const listener = new Listener(studio);
  await listener.begin();
  await listener.take(1, async () => {
    const [a, b] = [await listener.hear("A"), await listener.hear("B")];
    await listener.choose("Quality", `${a > b ? "A" : "B"} is better`);
  });
}

test("an organiser unlocks the page, publishes a study of files, and watches its results come in as text", async (t) => {
  const { studio, page } = await open(t, { url: `${desk.url}organise.html#wrong` });
  await studio.shows(/not the organiser's secret/);
  await page.type("[type=password]", `${desk.secret}\n`);
  await studio.press("New study");
  await studio.type("Title", "<i>Two</i> tones");
  await give(page, "Add files", "low.wav", "high.wav");
  await studio.pick("Method", "preference");
  await studio.type("System of high.wav", "<img src=x onerror=alert(1)>");
  await studio.press("Build the study");
  await studio.press("Publish");
  const card = await studio.control("region", "<i>Two</i> tones");
  await (await card.$("::-p-aria(Results)")).click();
  await studio.shows(/Nobody has answered yet/);

  const visitor = await open(t, { url: await card.$eval("a", (link) => link.href) });
  await preferTheHigher(visitor.studio);

  await page.bringToFront();
  await studio.shows(/<img src=x onerror=alert\(1\)> over low\s+1 of 1/);
  assert.equal(await page.$("img"), null);
  assert.ok(!page.url().includes("#"), "the secret has left the address bar");
  assert.deepEqual(
    rowsOf(`${(await studio.download("Download summary CSV")).bytes}`).map((row) => Number(row.mean)),
    [1, 0],
  );
  assert.doesNotMatch(`${(await studio.download("Download report")).bytes}`, /<script|<link|<img|url\(/);
});

test("with no server, a study goes from the page to a static folder, and its answer files come back", async (t) => {
  const { studio, page, server } = await open(t);
  await page.goto(`${server.origin}${SUB_PATH}listen.html`);
  await studio.shows(/has no server/);
  await page.goto(`${server.origin}${SUB_PATH}organise.html`);
  await studio.pick("Method", "preference");
  await give(page, "Add files", "low.wav", "high.wav");
  await studio.press("Build the study");
  await writeFile(desk.path("tones.study"), (await studio.download("Download study file")).bytes);
  const archive = unzipSync((await studio.download("Download static site")).bytes);
  await desk.run("survey", "export", "tones.study", "--out", "folder");
  for (const [path, bytes] of Object.entries(archive))
    assert.ok((await readFile(desk.path(`folder/${path}`))).equals(bytes), path);
  const host = await serveFiles({ "/any/where/": desk.path("folder") });
  t.after(host.close);

  const visitor = await open(t, { url: `${host.origin}/any/where/` });
  await preferTheHigher(visitor.studio);
  const { bytes } = await visitor.studio.download("Download answers");
  for (const copy of ["answers.json", "answers (1).json"]) await writeFile(desk.path(copy), bytes);

  assert.deepEqual(
    host.requests.filter((request) => request.status >= 400),
    [],
  );
  await page.bringToFront();
  await studio.press("Results from files");
  await give(page, "Choose files", "answers.json", "answers (1).json");
  await studio.shows(/add the \.study file/);
  await give(page, "Choose files", "tones.study");
  await studio.shows(/high over low\s+1 of 1/);
  await desk.run("survey", "report", "tones.study", "answers.json", "--out", "means.csv");
  assert.deepEqual((await studio.download("Download summary CSV")).bytes, await readFile(desk.path("means.csv")));
});

test("a template composes and renders its clips in the page, and a dropped table gives a report", async (t) => {
  const { studio, page } = await open(t, {
    url: `${desk.url}organise.html#${desk.secret}`,
    viewport: { width: 360, height: 700 },
  });
  await studio.press("New study");
  await studio.pick("Template", "ranking");
  await studio.type("Seeds", "x");
  await studio.shows(/seed must be a whole number/);
  await studio.type("Seeds", "5");
  await studio.shows(/1 piece from Transformer-XL, Monte Carlo, DQN; 1 trial/);
  await studio.press("Build the study");
  await studio.press("Publish");
  await studio.control("region", "Put these pieces in order");

  await page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["Listener;Clip;System;Scale;Score\na;x;S;q;4\nb;x;S;q;5"], "ratings.csv"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  });

  await studio.shows(/4\.50\s+−1\.85 to 10\.85/);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});
