// A listener who takes a test by its labels, and tells clips apart by their pitch.

import { eventually } from "./studio.mjs";

/** The frequency of a tone, from its zero crossings. */
export function pitch({ rate, left }) {
  const crossings = left.filter((sample, at) => at > 0 && left[at - 1] < 0 && sample >= 0).length;
  return 100 * Math.round((crossings * rate) / left.length / 100);
}

export class Listener {
  /** @param {import("./studio.mjs").Studio} studio */
  constructor(studio) {
    this.studio = studio;
    this.page = studio.page;
  }

  async tick(selector) {
    await (await this.page.waitForSelector(selector)).click();
  }

  /** Consents, sets the volume, and stands at the headphone check. */
  async arrive(group = "Lay listener") {
    await this.tick(`label::-p-text(${group})`);
    await this.tick("::-p-aria(I agree to take part)");
    await this.studio.press("Start");
    await this.studio.shows(/Set the volume/);
    await this.studio.press("Play");
    await this.studio.press("Continue");
    await this.studio.shows(/Headphone check/);
  }

  async begin(group) {
    await this.arrive(group);
    await this.studio.press("Skip the check");
  }

  /** Plays a clip from its start to its end, and returns its pitch. */
  async hear(name = "") {
    const button = `Play ${name}`.trim();
    await eventually(`"${button}"`, () => this.studio.isEnabled(button));
    // The tap joins a page at its first sound.
    if (!(await this.page.evaluate(() => globalThis.tap.firstSound))) {
      await this.studio.press(button);
      await this.page.waitForSelector(`[aria-label="${button}"].heard`);
    }
    await this.studio.hears("silence", ({ left }) => left.every((sample) => sample === 0), 0.05);
    const [sound] = await Promise.all([this.studio.record(0.2, { fromSound: true }), this.studio.press(button)]);
    await this.page.waitForSelector(`[aria-label="${button}"].heard`);
    return pitch(sound);
  }

  /** Presses a control inside the group of one scale. */
  async choose(scale, name) {
    const group = await this.studio.control("group", scale);
    await (await eventually(name, () => group.$(`::-p-aria(${name})`))).click();
  }

  /** Calls `answer` in each of the trials, and goes on from it. */
  async take(count, answer, first = 1) {
    for (let trial = first; trial <= count; trial++) {
      await this.studio.shows(new RegExp(`Trial ${trial} of ${count}`));
      await answer(trial);
      await this.studio.press(trial === count ? "Finish" : "Next");
    }
    await this.studio.shows(/Thank you/);
  }
}
