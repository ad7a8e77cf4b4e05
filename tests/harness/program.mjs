// The `cavatina` program, and a server of a test's own.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import wavefile from "wavefile";

export const PROGRAM =
  process.env.CAVATINA_PROGRAM ?? fileURLToPath(new URL("../../target/release/cavatina", import.meta.url));

/** An empty folder, with a server that keeps its data there once it is started. */
export class Desk {
  static async create() {
    return Object.assign(new Desk(), { folder: await mkdtemp(join(tmpdir(), "cavatina-")) });
  }

  path(name) {
    return join(this.folder, name);
  }

  run(...args) {
    return promisify(execFile)(PROGRAM, args, { cwd: this.folder });
  }

  /** After a stop, it starts again at the same address. */
  async serve() {
    const args = ["serve", "--port", this.url ? new URL(this.url).port : "0", "--data", this.path("data")];
    this.server = spawn(PROGRAM, args, { cwd: this.folder, stdio: ["ignore", "pipe", "inherit"] });
    const [line] = await once(createInterface({ input: this.server.stdout }), "line");
    [this.url] = line.match(/http:\/\/127\.0\.0\.1:\d+\//);
    this.secret = (await readFile(this.path("data/secret"), "utf8")).trim();
    return this;
  }

  async kill() {
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
  }

  async close() {
    await this.kill();
    await rm(this.folder, { recursive: true });
  }

  /** A request with the organiser's secret. */
  organise(path, options = {}) {
    const headers = { authorization: `Bearer ${this.secret}`, "content-type": "application/json" };
    return fetch(`${this.url}api/studies${path}`, { headers, ...options });
  }

  /** Writes a mono file, in which `sample` gives the value at each second. */
  async record(name, seconds, sample) {
    const [wav, rate] = [new wavefile.WaveFile(), 48_000];
    wav.fromScratch(
      1,
      rate,
      "32f",
      Array.from({ length: seconds * rate }, (_, frame) => sample(frame / rate)),
    );
    await writeFile(this.path(name), wav.toBuffer());
    return name;
  }

  tone(name, hertz, seconds = 0.6) {
    return this.record(name, seconds, (time) => 0.3 * Math.sin(2 * Math.PI * hertz * time));
  }

  /** Builds a study with `survey new`, puts it on the server, and returns its address there. */
  async publish(...args) {
    const name = `${crypto.randomUUID()}.study`;
    await this.run("survey", "new", ...args, "--out", name);
    return (await this.organise("", { method: "POST", body: await readFile(this.path(name)) })).text();
  }

  /** The rows of a study's `summary.csv` or `ratings.csv`, for names without commas. */
  async table(address, file) {
    return rowsOf(await (await this.organise(`/${address}/results/${file}`)).text());
  }
}

export function rowsOf(csv) {
  const [header, ...rows] = csv
    .trimEnd()
    .split("\n")
    .map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(header.map((name, column) => [name, row[column]])));
}
