// @ts-check
// The entry point of the worker that reads the user's files.
import init, { openMidi } from "./cavatina_files.js";

const ready = init();
// A failure reaches the page as the worker's error event.
addEventListener("message", ({ data }) => ready.then(() => postMessage(openMidi(data))).catch(reportError));
