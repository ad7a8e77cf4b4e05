// The studio as a user meets it: controls by their accessible names, sound by its samples, files by their bytes.

import assert from "node:assert/strict";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium } from "./browser.mjs";
import { readMidi } from "./midi.mjs";
import { SITE, serveFiles } from "./server.mjs";
import { isSilent } from "./sound.mjs";
import { installTap } from "./tap.mjs";

/** Every test runs under this sub-path, so an absolute URL in the site fails all of them. */
export const SUB_PATH = "/music/studio/";
/** Ends a wait that would never end. No test judges speed by it. */
const PATIENCE_MS = Number(process.env.CAVATINA_PATIENCE_MS ?? 240_000);

/** Returns the first truthy result of `check`. */
export async function eventually(what, check) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
    const result = await check();
    if (result) return result;
  }
  assert.fail(`gave up waiting for ${what}`);
}

/**
 * @typedef {object} Options
 * @property {number} [sampleRate]
 * @property {import("puppeteer-core").Viewport} [viewport]
 * @property {(page: import("puppeteer-core").Page) => unknown} [prepare] Runs before the page loads.
 */

export class Studio {
  /** Errors that the page did not catch. */
  errors = [];

  /** @param {import("puppeteer-core").Page} page */
  constructor(page, downloads) {
    this.page = page;
    this.downloads = downloads;
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.errors.push(String(error)));
  }

  /**
   * A first visit, with empty caches and storage.
   * @param {import("puppeteer-core").Browser} browser
   * @param {Options} options
   */
  static async open(browser, url, { sampleRate, viewport = { width: 1280, height: 800 }, prepare } = {}) {
    const downloadPath = await mkdtemp(join(tmpdir(), "cavatina-"));
    const context = await browser.createBrowserContext({ downloadBehavior: { policy: "allow", downloadPath } });
    const studio = new Studio(await context.newPage(), downloadPath);
    await studio.page.setViewport(viewport);
    await studio.page.evaluateOnNewDocument(installTap, sampleRate);
    await prepare?.(studio.page);
    await studio.page.goto(url);
    return studio;
  }

  async close() {
    await this.page.browserContext().close();
    await rm(this.downloads, { recursive: true });
  }

  /** @returns {Promise<import("puppeteer-core").ElementHandle<any>>} */
  control(role, name) {
    return eventually(`the ${role} "${name}"`, () => this.page.$(`::-p-aria([name="${name}"][role="${role}"])`));
  }

  async isEnabled(name) {
    return (await this.control("button", name)).evaluate((button) => !button.disabled);
  }

  async press(name) {
    // A button may be drawn afresh between being found and being pressed.
    const tryPress = async (button) =>
      (await button.evaluate((it) => !it.disabled)) &&
      button.click().then(
        () => true,
        () => false,
      );
    await eventually(`"${name}" to take a press`, async () => tryPress(await this.control("button", name)));
  }

  /** Replaces the text of the field with this label. */
  async type(label, text) {
    const field = await this.control(["Bars", "Tempo", "Seconds"].includes(label) ? "spinbutton" : "textbox", label);
    await field.evaluate((input) => {
      input.focus();
      input.select();
    });
    await this.page.keyboard.press("Backspace");
    await this.page.keyboard.type(String(text));
  }

  async slide(name, value) {
    await (await this.control("slider", name)).evaluate((slider, value) => {
      slider.value = value;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
    }, value);
  }

  /** What a screen reader says of a slider's value. */
  async reading(name) {
    return (await this.control("slider", name)).evaluate((slider) => slider.ariaValueText);
  }

  /** @param {"Automatic" | "SIMD" | "WebGPU"} name */
  async chooseBackEnd(name) {
    await (await this.control("radio", name)).click();
  }

  /** Picks an option of the list with this label. */
  async pick(label, option) {
    await (await this.control("combobox", label)).select(option);
  }

  /** @param {{ seed?: number, bars?: number, tempo?: number, key?: string, form?: string, chords?: string }} settings */
  async set({ seed, bars, tempo, key, form, chords }) {
    for (const [label, value] of Object.entries({ Seed: seed, Bars: bars, Tempo: tempo, Form: form, Chords: chords })) {
      if (value !== undefined) await this.type(label, value);
    }
    if (key) await this.pick("Key", key);
  }

  async compose(settings = {}) {
    await this.set(settings);
    await this.press("Compose");
  }

  complete() {
    return eventually("the song to be complete", () => this.isEnabled("Download MIDI"));
  }

  /** The visible text inside `selector`. */
  text(selector = "body") {
    return this.page.$eval(selector, (element) => /** @type {HTMLElement} */ (element).innerText);
  }

  /** @returns {Promise<RegExpMatchArray>} */
  shows(pattern, selector = "body") {
    return eventually(`the page to show ${pattern}`, async () => (await this.text(selector)).match(pattern));
  }

  /** The playhead, in whole seconds. */
  async position() {
    return (await this.control("slider", "Position in the song")).evaluate((slider) => slider.valueAsNumber);
  }

  /** The page coordinates of a point of the stage, whose edge is at 1; x runs right and y down. */
  async onStage(x, y) {
    const { left, top, width } = await this.page.$eval(".disc", (disc) => disc.getBoundingClientRect().toJSON());
    return { x: left + ((x + 1) * width) / 2, y: top + ((y + 1) * width) / 2 };
  }

  async pickUp(part) {
    await (await this.control("slider", `${part} position`)).hover();
    await this.page.mouse.down();
  }

  async drag(part, x, y) {
    await this.pickUp(part);
    const to = await this.onStage(x, y);
    await this.page.mouse.move(to.x, to.y, { steps: 8 });
    await this.page.mouse.up();
  }

  /** The next `seconds` of what reaches the loudspeakers, or with `fromSound` the first that are not silent. */
  async record(seconds, { fromSound = false } = {}) {
    const take = await this.page.evaluate((...args) => globalThis.tap.record(...args), seconds, fromSound);
    const samples = (base64) => new Float32Array(Uint8Array.from(Buffer.from(base64, "base64")).buffer);
    return { rate: take.rate, left: samples(take.left), right: samples(take.right) };
  }

  /** Stops the music, lets it die away, and records the song's first `seconds`. */
  async recordFromTheStart(seconds) {
    if (await this.page.$("[aria-label=Pause]")) await this.press("Pause");
    await this.hears("silence", isSilent);
    await this.slide("Position in the song", 0);
    const [sound] = await Promise.all([this.record(seconds, { fromSound: true }), this.press("Play")]);
    return sound;
  }

  /** Listens until so many seconds of sound pass `check`. */
  hears(what, check, seconds = 0.5) {
    return eventually(what, async () => check(await this.record(seconds)));
  }

  /** The clock time of the first sample that was not silent. */
  firstSound() {
    return eventually("the first sound", () => this.page.evaluate(() => globalThis.tap.firstSound));
  }

  /** The song in the piano roll, as its MIDI file tells it. */
  async song() {
    return readMidi((await this.download("Download MIDI")).bytes);
  }

  /** Presses a download button once, and returns the file. */
  async download(name) {
    await this.press(name);
    return this.savedFile();
  }

  async savedFile() {
    const name = await eventually("a saved file", async () => {
      const names = await readdir(this.downloads);
      return names.length === 1 && /^\.(mid|wav|csv|html|json|study|zip)$/.test(extname(names[0])) && names[0];
    });
    const path = join(this.downloads, name);
    const bytes = await eventually("the file's bytes", () => readFile(path).then((bytes) => bytes.length && bytes));
    await rm(path);
    return { name, bytes };
  }
}

/**
 * Keeps one browser for a test file. The result opens the studio on a server of the test's own, and fails the
 * test if the page throws.
 */
export function useBrowser(launch = launchChromium) {
  let browser;
  before(async () => {
    browser = await launch();
  });
  after(() => browser?.close());

  /**
   * @param {import("node:test").TestContext} test
   * @param {Options & { url?: string, mayThrow?: boolean, obstruct?: (server: Awaited<ReturnType<typeof serveFiles>>) => void }} options
   */
  return async (test, { url, mayThrow, obstruct, ...options } = {}) => {
    const server = await serveFiles({ [SUB_PATH]: SITE });
    test.after(server.close);
    obstruct?.(server);
    const studio = await Studio.open(browser, url ?? server.origin + SUB_PATH, options);
    test.after(async () => {
      await studio.close();
      if (!mayThrow) assert.deepEqual(studio.errors, []);
    });
    return { studio, page: studio.page, server };
  };
}
