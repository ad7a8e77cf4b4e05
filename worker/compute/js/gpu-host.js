// @ts-check
// Loads the WebGPU module, and turns each way in which it can fail into a rejected promise.

/** Long enough for a software adapter to compile its shaders. */
const PATIENCE_MS = 60_000;

/**
 * A panic inside one of the module's futures is an uncaught error, and leaves its promise pending.
 * @template T
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
function guarded(work) {
  const done = new AbortController();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error("the GPU stopped answering")), PATIENCE_MS);
    done.signal.onabort = () => clearTimeout(timer);
    /** @param {Event} event */
    const onPanic = (event) => {
      event.preventDefault();
      reject(new Error("the GPU device was lost"));
    };
    addEventListener("error", onPanic, { signal: done.signal });
    addEventListener("unhandledrejection", onPanic, { signal: done.signal });
    work().then(resolve, reject);
  }).finally(() => done.abort());
}

export const gpuHost = {
  /** @returns {Promise<"none" | "software" | "hardware">} */
  async adapterKind() {
    const adapter = await navigator.gpu?.requestAdapter();
    if (!adapter) return "none";
    return adapter.info.isFallbackAdapter ? "software" : "hardware";
  },

  /** @param {Uint8Array} weights */
  async open(weights) {
    const module = await import(new URL("cavatina_gpu.js", import.meta.url).href);
    await module.default();
    const decoder = await guarded(() => module.GpuDecoder.open(weights));
    return {
      restart: () => decoder.restart(),
      branch: (/** @type {number} */ count) => decoder.branch(count),
      step: (/** @type {Uint16Array} */ ids) => decoder.step(ids),
      scores: (/** @type {number} */ field, /** @type {Uint16Array} */ given) =>
        guarded(() => decoder.scores(field, given)),
    };
  },
};
