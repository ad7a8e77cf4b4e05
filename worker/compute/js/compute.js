// @ts-check
// The compute worker's entry point.
import init, { Inbox } from "./cavatina_compute.js";
import { gpuHost } from "./gpu-host.js";

const inbox = init().then(() => new Inbox(gpuHost));
// A failure to start reaches the page as the worker's error event.
inbox.catch(reportError);
addEventListener("message", async (event) => (await inbox).receive(event.data));
