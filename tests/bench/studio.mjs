// The studio itself, through its page: how fast it composes, and the budgets that keep it pleasant.

import { readFile } from "node:fs/promises";
import { SITE, serveFiles } from "../harness/server.mjs";
import { eventually, Studio } from "../harness/studio.mjs";

const THREE_MINUTES = { bars: 72, tempo: 96 };
const SEEDS = [1, 2, 3];
const DRAG_MS = 6_000;

export default async function ({ browser }) {
  const server = await serveFiles({ "/": SITE });
  const studio = await Studio.open(browser, server.origin);
  const memory = await watchMemory(browser);
  try {
    await studio.control("button", "Compose");
    await eventually("the page to load", async () => !(await studio.text()).includes("Loading"));
    await studio.page.evaluate(timeSongs);
    await studio.compose({ seed: 0 });
    const firstSound = await studio.firstSound();
    const { pressed } = await timesOfSong(studio);

    let writing = 0;
    for (const seed of SEEDS) {
      await studio.compose({ seed, ...THREE_MINUTES });
      const times = await timesOfSong(studio);
      writing += (times.complete - times.pressed) / 1000 / SEEDS.length;
    }
    const { longestTask, dropouts } = await dragWhileComposing(studio, () => memory?.stop());

    const budget = (name, measured, limit, unit) => {
      return {
        name,
        ours: `${measured.toPrecision(3)} ${unit}`,
        peer: `a budget of ${limit} ${unit}`,
        ratio: limit / measured,
        target: 1,
      };
    };
    return [
      {
        name: "Composing three minutes",
        ours: `${writing.toFixed(2)} s`,
        peer: "the time it takes to play",
        theirs: "180 s",
        ratio: 180 / writing,
        target: 40,
      },
      budget("From Compose to the first sound", (firstSound - pressed) / 1000, 1, "s"),
      budget("Transferred before the first sound", server.bytesUntil(firstSound) / 1e6, 8, "MB"),
      ...(memory ? [budget("The page's peak memory", memory.peak / 1e6, 300, "MB")] : []),
      budget("Longest main-thread task, composing and dragging", longestTask, 50, "ms"),
      {
        name: "Dropouts, composing and dragging",
        ours: `${dropouts}`,
        peer: "a budget of none",
        ratio: 1 / (1 + dropouts),
        target: 1,
      },
    ];
  } finally {
    memory?.stop();
    await studio.close();
    server.close();
  }
}

/** Runs in the page: notes when Compose is pressed, and when the downloads become available. */
function timeSongs() {
  addEventListener("submit", () => (globalThis.song = { pressed: Date.now() }), { capture: true });
  const download = [...document.querySelectorAll("button")].find((button) => button.innerText.includes("MIDI"));
  new MutationObserver(() => {
    if (!download.disabled) globalThis.song.complete = Date.now();
  }).observe(download, { attributes: true });
}

function timesOfSong(studio) {
  return eventually("the song", () => studio.page.evaluate(() => globalThis.song.complete && globalThis.song));
}

/** Drags twice. The second time is traced, and the trace takes memory of its own, so `beforeTracing` comes between. */
async function dragWhileComposing(studio, beforeTracing) {
  const { page } = studio;
  const dropouts = async () => Number((await studio.shows(/Dropouts (\d+)/))[1]);
  const before = await dropouts();
  const [centre, edge] = [await studio.onStage(0, 0), await studio.onStage(0.6, 0)];

  const drag = async () => {
    await studio.compose({ bars: 2000 });
    await studio.pickUp("Melody");
    for (const start = Date.now(); Date.now() - start < DRAG_MS; ) {
      const [angle, radius] = [(Date.now() - start) / 300, edge.x - centre.x];
      await page.mouse.move(centre.x + radius * Math.sin(angle), centre.y - radius * Math.cos(angle));
    }
    await page.mouse.up();
    if (!(await studio.text()).includes("Writing bar")) throw new Error("the song was complete before the drag ended");
  };
  await drag();
  beforeTracing();
  await page.tracing.start({ categories: ["-*", "disabled-by-default-devtools.timeline"] });
  await drag();
  const after = await dropouts();
  const { traceEvents } = JSON.parse(Buffer.from(await page.tracing.stop()).toString());

  const thread = ({ pid, tid }) => `${pid} ${tid}`;
  const mainThreads = new Set(traceEvents.filter((event) => event.args?.name === "CrRendererMain").map(thread));
  const tasks = traceEvents.filter((event) => event.name === "RunTask" && mainThreads.has(thread(event)));
  if (tasks.length === 0) throw new Error("the trace holds no main-thread task");
  return { longestTask: tasks.reduce((most, { dur = 0 }) => Math.max(most, dur), 0) / 1000, dropouts: after - before };
}

/** Samples the largest renderer, workers included: its resident memory, less the browser's own mapped files. */
async function watchMemory(browser) {
  if (process.platform !== "linux") return undefined;
  const { processInfo } = await (await browser.target().createCDPSession()).send("SystemInfo.getProcessInfo");
  const memory = { peak: 0, stop: () => clearInterval(timer) };
  const timer = setInterval(async () => {
    for (const { id } of processInfo.filter(({ type }) => type === "renderer")) {
      const status = await readFile(`/proc/${id}/status`, "utf8").catch(() => "");
      const kibibytes = [...status.matchAll(/^Rss(?:Anon|Shmem):\s+(\d+)/gm)].map(([, size]) => Number(size));
      memory.peak = Math.max(memory.peak, 1024 * kibibytes.reduce((sum, size) => sum + size, 0));
    }
  }, 100);
  return memory;
}
