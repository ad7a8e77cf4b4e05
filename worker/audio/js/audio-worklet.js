// @ts-check
import "./audio-worklet-scope.js";
import { initSync, Processor } from "./cavatina_audio.js";

class Cavatina extends AudioWorkletProcessor {
  /** @type {Processor | undefined} */
  processor;
  left = new Float32Array();
  right = new Float32Array();

  /** @param {{ processorOptions: [WebAssembly.Module] }} options */
  constructor({ processorOptions: [module] }) {
    super();
    this.memory = initSync({ module }).memory;
    this.port.onmessage = ({ ports: [page, loader] }) => {
      const processor = new Processor(sampleRate, page);
      page.onmessage = loader.onmessage = ({ data }) => processor.receive(data);
      this.processor = processor;
    };
  }

  /**
   * @param {Float32Array[][]} _inputs
   * @param {Float32Array[][]} outputs
   */
  process(_inputs, [[left, right]]) {
    if (!this.processor) return true;
    const address = this.processor.render();
    // A view is emptied when the memory grows.
    if (this.left.length === 0) {
      this.left = new Float32Array(this.memory.buffer, address, left.length);
      this.right = new Float32Array(this.memory.buffer, address + left.byteLength, right.length);
    }
    left.set(this.left);
    right.set(this.right);
    return true;
  }
}

registerProcessor("cavatina", Cavatina);
