import "./audio-worklet-scope.js";
import { initSync, Processor } from "./cavatina_audio.js";

registerProcessor(
  "cavatina",
  class extends AudioWorkletProcessor {
    constructor({ processorOptions: [module] }) {
      super();
      this.memory = initSync({ module }).memory;
      this.port.onmessage = ({ ports: [page, loader] }) => {
        this.processor = new Processor(sampleRate, page);
        page.onmessage = loader.onmessage = ({ data }) => this.processor.receive(data);
      };
    }

    process(_inputs, [[left, right]]) {
      if (!this.processor) return true;
      const address = this.processor.render();
      // A view is emptied when the memory grows.
      if (!this.left?.length) {
        this.left = new Float32Array(this.memory.buffer, address, left.length);
        this.right = new Float32Array(this.memory.buffer, address + left.byteLength, right.length);
      }
      left.set(this.left);
      right.set(this.right);
      return true;
    }
  },
);
