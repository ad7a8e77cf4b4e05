// Starts the page whose module its script tag names.

try {
  // Before the first paint, so that the other theme never flashes.
  document.documentElement.dataset.theme = localStorage.getItem("cavatina.theme") ?? "";
} catch {
  // Storage is forbidden, so no theme was chosen.
}
// Otherwise an iPhone's silent switch mutes the page.
if (navigator.audioSession) navigator.audioSession.type = "playback";

const loading = import(`./${document.currentScript.dataset.module}`);
addEventListener("DOMContentLoaded", async () => {
  const opening = document.querySelector(".opening");
  try {
    await (await loading).default();
    opening.remove();
  } catch (error) {
    opening.querySelector("progress").hidden = true;
    opening.querySelector("[role=alert]").hidden = false;
    throw error;
  }
});
