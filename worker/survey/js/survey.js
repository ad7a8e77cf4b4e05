// @ts-check
// The entry point of the worker that builds listening tests and their reports.
import init, { work } from "./cavatina_survey_worker.js";

const ready = init();
// A failure reaches the page as the worker's error event.
addEventListener("message", ({ data: [request, files] }) => ready.then(() => work(request, files)).catch(reportError));
