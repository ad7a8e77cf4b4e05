// wasm-bindgen's glue makes these as it loads, and a worklet has neither. Only error texts pass through them there.
globalThis.TextDecoder ??= class {
  decode(bytes = []) {
    return String.fromCharCode(...bytes);
  }
};
globalThis.TextEncoder ??= class {};
