// Runs every benchmark of this folder in one Chromium and prints a table.
//
// A benchmark is a module whose default export takes `{ browser, origin }` and returns rows of
// `{ name, peer, ratio, target }`, where a higher ratio is better. A row may add `ours` and `theirs`, the two
// measurements in words. `origin` serves the site at /, this folder at /bench/ and the peers at /node_modules/.

import { readdir, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { launchChromium } from "../harness/browser.mjs";
import { SITE, serveFiles } from "../harness/server.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const { values, positionals } = parseArgs({ options: { json: { type: "string" } }, allowPositionals: true });
const [filter = ""] = positionals;

const all = (await readdir(here("."))).filter((file) => /^\w+\.mjs$/.test(file) && file !== "run.mjs");
const chosen = all.filter((file) => file.includes(filter));
if (chosen.length === 0) {
  console.error(`No benchmark matches "${filter}". There are: ${all.join(", ")}`);
  process.exit(2);
}

const server = await serveFiles({ "/bench/": here("."), "/node_modules/": here("../node_modules"), "/": SITE });
const browser = await launchChromium();
const rows = [];
try {
  console.log(await browser.version());
  for (const file of chosen) {
    console.error(`Running ${file}`);
    const benchmark = await import(`./${file}`);
    rows.push(...(await benchmark.default({ browser, origin: server.origin })));
  }
} finally {
  await browser.close();
  server.close();
}

const table = [
  ["Work", "Ours", "Peer", "Theirs", "Ratio", "Target", ""],
  ...rows.map(({ name, ours = "", peer, theirs = "", ratio, target }) => {
    return [name, ours, peer, theirs, `${ratio.toFixed(2)}x`, `${target}x`, ratio >= target ? "met" : "MISSED"];
  }),
];
const widths = table[0].map((_, column) => Math.max(...table.map((row) => row[column].length)));
for (const row of table)
  console.log(
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join("  ")
      .trimEnd(),
  );

if (values.json) {
  const results = rows.map(({ name, peer, ratio, target }) => ({ name, peer, ratio, target }));
  await writeFile(values.json, `${JSON.stringify(results, null, 2)}\n`);
}
