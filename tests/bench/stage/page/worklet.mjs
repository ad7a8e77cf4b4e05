import { place, STEP_FRAMES } from "./scene.mjs";

const BLOCK = 128;

class StageProcessor extends globalThis.AudioWorkletProcessor {
  constructor({ numberOfInputs, processorOptions: { module } }) {
    super();
    this.stage = /** @type {any} */ (new WebAssembly.Instance(module).exports);
    const address = this.stage.start(globalThis.sampleRate, numberOfInputs);
    const block = (index) => new Float32Array(this.stage.memory.buffer, address + 4 * BLOCK * index, BLOCK);
    this.ears = [block(0), block(1)];
    this.dry = Array.from({ length: numberOfInputs }, (_, source) => block(2 + source));
    this.frame = 0;
    this.port.postMessage("ready");
  }

  process(inputs, [output]) {
    for (const [source, dry] of this.dry.entries()) {
      if (this.frame % STEP_FRAMES === 0) this.stage.place(source, ...place(source, this.frame / STEP_FRAMES));
      if (inputs[source].length > 0) dry.set(inputs[source][0]);
      else dry.fill(0);
    }
    this.stage.render();
    output[0].set(this.ears[0]);
    output[1].set(this.ears[1]);
    this.frame += BLOCK;
    return true;
  }
}

globalThis.registerProcessor("stage", StageProcessor);
