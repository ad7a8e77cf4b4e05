// The listening-test server under load, and the report on a large table. Every rating is made up.

import { execFile } from "node:child_process";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { Desk, PROGRAM } from "../harness/program.mjs";
import { eventually } from "../harness/studio.mjs";

const LISTENERS = 500;
const TRIALS = 40;
const SCALES = ["a", "b", "c", "d", "e"];

export default async function () {
  const desk = await (await Desk.create()).serve();
  try {
    await eventually("the audition", async () => (await fetch(`${desk.url}api/studies/audition/sheet.json`)).ok);
    for (let clip = 0; clip < TRIALS; clip++) {
      await mkdir(desk.path(`clips/system${clip % 8}`), { recursive: true });
      await desk.tone(`clips/system${clip % 8}/piece${Math.floor(clip / 8)}.wav`, 440);
    }
    const address = await desk.publish("clips", "--scales", SCALES.join());

    const crowd = PROGRAM.replace(/cavatina(?=(\.exe)?$)/, "cavatina-crowd");
    const [{ stdout }, answering] = await timed(
      promisify(execFile)(crowd, [`${desk.url}api/studies/${address}`, `${LISTENERS}`]),
    );
    await desk.kill();
    await desk.serve();
    const table = await (await desk.organise(`/${address}/results/ratings.csv`)).text();
    const ratings = table.trimEnd().split("\n").length - 1;
    if (Number(stdout) !== LISTENERS * TRIALS || ratings !== LISTENERS * TRIALS * SCALES.length) {
      throw new Error(`${stdout.trim()} answers were acknowledged, and ${ratings} ratings kept`);
    }
    await writeFile(desk.path("ratings.csv"), table);
    const [, reporting] = await timed(desk.run("survey", "report", "ratings.csv", "--out", "report.html"));
    if (!(await readFile(desk.path("report.html"), "utf8")).includes(`<dd>${ratings}</dd>`))
      throw new Error("the report is short");

    const rate = (LISTENERS * TRIALS) / answering;
    return [
      {
        name: `Answers saved, ${LISTENERS} listeners at once, none lost`,
        ours: `${rate.toFixed(0)} a second`,
        peer: "a target of 2000 a second",
        ratio: rate / 2000,
        target: 1,
      },
      {
        name: `A report on ${ratings} ratings`,
        ours: `${reporting.toFixed(2)} s`,
        peer: "a budget of 2 s",
        ratio: 2 / reporting,
        target: 1,
      },
    ];
  } finally {
    await desk.close();
  }
}

/** The result of work that has just been started, and its seconds. */
async function timed(work) {
  const start = performance.now();
  return [await work, (performance.now() - start) / 1000];
}
