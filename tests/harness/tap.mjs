// Runs in the page before its own code, and listens to whatever reaches the loudspeakers.

/** @param {number | undefined} sampleRate Stands in for a browser that keeps to its output device's rate. */
export function installTap(sampleRate) {
  const recorder = `registerProcessor("tap", class extends AudioWorkletProcessor {
    constructor() {
      super();
      this.port.onmessage = ({ data }) => (this.take = { ...data, at: 0 });
    }
    process([input]) {
      const sounding = input.some((channel) => channel.some((sample) => Math.abs(sample) > 1e-4));
      if (sounding && !this.hasSounded) this.port.postMessage({ firstSound: (this.hasSounded = true) });
      const take = this.take;
      if (!take || (take.fromSound && !take.at && !sounding)) return true;
      input.forEach((channel, ear) => take.ears[ear].set(channel, take.at));
      take.at += 128;
      if (take.at === take.ears[0].length) {
        this.port.postMessage(take);
        this.take = undefined;
      }
      return true;
    }
  });`;

  const tap = {};
  let connected;
  const ready = new Promise((resolve) => (connected = resolve));
  Object.assign(globalThis, { tap });

  const connect = AudioNode.prototype.connect;
  let listening;
  const listen = async (context) => {
    await context.audioWorklet.addModule(URL.createObjectURL(new Blob([recorder], { type: "text/javascript" })));
    const node = new AudioWorkletNode(context, "tap", { numberOfOutputs: 0 });
    node.port.onmessage = ({ data }) => {
      if (data.firstSound) tap.firstSound = Date.now();
      else tap.finish(data.ears);
    };
    // A node with no input is not run, and would record no silence.
    const silence = new ConstantSourceNode(context, { offset: 0 });
    connect.call(silence, node);
    silence.start();
    connected(node);
    return node;
  };
  AudioNode.prototype.connect = function (target, ...rest) {
    if (target instanceof AudioDestinationNode) {
      listening ??= listen(this.context);
      listening.then((node) => connect.call(this, node));
    }
    return connect.call(this, target, ...rest);
  };

  tap.record = async (seconds, fromSound) => {
    const { context, port } = await ready;
    const frames = 128 * Math.ceil((seconds * context.sampleRate) / 128);
    port.postMessage({ ears: [new Float32Array(frames), new Float32Array(frames)], fromSound });
    const ears = await new Promise((resolve) => (tap.finish = resolve));
    const [left, right] = ears.map((ear) => new Uint8Array(ear.buffer).toBase64());
    return { rate: context.sampleRate, left, right };
  };

  if (sampleRate) {
    globalThis.AudioContext = class extends AudioContext {
      constructor(options) {
        super({ ...options, sampleRate });
      }
    };
  }
}
