import assert from "node:assert/strict";
import { test } from "node:test";
import { balance, isAudible, isSilent } from "../harness/sound.mjs";
import { eventually, useBrowser } from "../harness/studio.mjs";

const open = useBrowser();
const PHONE = { width: 360, height: 740, deviceScaleFactor: 2, isMobile: true, hasTouch: true };

async function tabTo(studio, role, name) {
  const control = await studio.control(role, name);
  await eventually(`the Tab key to reach "${name}"`, async () => {
    await studio.page.keyboard.press("Tab");
    return control.evaluate((element) => element === document.activeElement);
  });
}

test("the keyboard alone composes, moves a part, pauses and downloads", async (t) => {
  const { studio, page } = await open(t);
  const { keyboard } = page;
  await tabTo(studio, "button", "Compose");
  await keyboard.press("Enter");
  await tabTo(studio, "button", "Solo Piano");
  await keyboard.press("Space");

  await tabTo(studio, "slider", "Piano position");
  for (const key of ["Home", "PageUp", "ArrowDown", ...Array(18).fill("ArrowLeft")]) await keyboard.press(key);
  assert.equal(await studio.reading("Piano position"), "90° left, 5° up, 1.3 m");
  await studio.hears("the left ear louder", (sound) => isAudible(sound) && balance(sound) > 3);

  await keyboard.press("Space");
  await studio.hears("silence", isSilent);

  await studio.complete();
  await tabTo(studio, "button", "Download MIDI");
  await keyboard.press("Enter");
  assert.match((await studio.savedFile()).name, /\.mid$/);
});

test("the space bar after a click on Compose pauses, and keeps the song", async (t) => {
  const { studio, page } = await open(t);
  await studio.compose({ bars: 16 });
  await studio.firstSound();
  const [seed] = await studio.shows(/Seed \d+/);

  await page.keyboard.press("Space");

  await studio.control("button", "Play");
  assert.ok((await studio.text()).includes(seed));
});

test("on a phone nothing overflows, a tap starts the sound and a finger drags a part", async (t) => {
  const { studio, page } = await open(t, { viewport: PHONE });
  await (await studio.control("button", "Compose")).tap();
  await studio.hears("music", isAudible);

  const marker = await studio.control("slider", "Bridge position");
  await page.$eval(".disc", (disc) => disc.scrollIntoView({ block: "center" }));
  const [from, to] = [await marker.clickablePoint(), await studio.onStage(0, 0.8)];
  const finger = await page.touchscreen.touchStart(from.x, from.y);
  await finger.move(from.x, to.y);
  await finger.move(to.x, to.y);
  await finger.end();

  assert.match(await studio.reading("Bridge position"), /^(behind|17[89]°)/);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
});

test("every control has a name of its own", async (t) => {
  const { studio, page } = await open(t);
  await studio.press("More settings");
  const roles = ["button", "slider", "combobox", "textbox", "spinbutton", "radio"];
  const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];

  const names = flatten(await page.accessibility.snapshot())
    .filter(({ role }) => roles.includes(role))
    .map(({ name }) => name);

  assert.ok(names.length > 30 && names.every(Boolean), names.join(", "));
  assert.deepEqual([...new Set(names)], names);
});

test("the theme follows the system until it is switched, and the choice is remembered", async (t) => {
  const dark = [{ name: "prefers-color-scheme", value: "dark" }];
  const { studio, page } = await open(t, { prepare: (page) => page.emulateMediaFeatures(dark) });
  const brightness = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
  await studio.control("button", "Compose");
  assert.ok((await brightness()) < 50);

  await studio.press("Dark theme");
  assert.ok((await brightness()) > 200);
  await page.reload();
  assert.ok((await brightness()) > 200);
});

test("the credits name the assets and the data, and each licence link leads to its text", async (t) => {
  const { studio, page } = await open(t);

  await studio.press("Credits");

  await studio.shows(/MuseScore General.*POP909.*SADIE.*Inter/s, "dialog[open]");
  const links = await page.$$eval("dialog a", (links) => links.map((link) => link.href));
  assert.ok(links.length >= 5);
  for (const link of links) assert.match(await (await fetch(link)).text(), /licen[cs]e/i, link);
});
