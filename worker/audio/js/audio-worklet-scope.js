// @ts-check
// wasm-bindgen's glue makes these as it loads, and a worklet has neither. Only error texts pass through them there.
Object.assign(globalThis, {
  TextDecoder: class {
    /** @param {number[]} bytes */
    decode(bytes = []) {
      return String.fromCharCode(...bytes);
    }
  },
  TextEncoder: class {},
});
