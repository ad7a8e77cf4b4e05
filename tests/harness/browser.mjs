// Starts the browsers that are on the PATH.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import puppeteer from "puppeteer-core";

/** The program that the environment variable names, or else the first of `names` on the PATH. */
function find(variable, names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env[variable] ?? candidates.find((path) => existsSync(path));
  if (!found) throw new Error(`${names[0]} is not on the PATH; install it, or set ${variable} to its path`);
  return found;
}

/** Autoplay rules are those of a user's browser. */
export function launchChromium(args = []) {
  return puppeteer.launch({
    executablePath: find("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
    protocolTimeout: 600_000,
    args: [
      "--autoplay-policy=document-user-activation-required",
      "--disable-component-update",
      "--disable-quic",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      ...args,
    ],
  });
}

export function launchFirefox() {
  return puppeteer.launch({ browser: "firefox", executablePath: find("FIREFOX", ["firefox-esr", "firefox"]) });
}
