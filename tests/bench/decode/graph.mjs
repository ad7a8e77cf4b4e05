// The composer's step as an ONNX model with random weights, laid out in onnxruntime's favour: norms and
// quantised products are its fused operators, the cache is a ring that is never concatenated, distance keys are
// computed beforehand, and one call runs all five heads although a real decoder needs a call for each.

import proto from "onnx-proto";

const { ModelProto, TensorProto, AttributeProto } = proto.onnx;
const { FLOAT, INT8, UINT8, INT32, INT64 } = TensorProto.DataType;

class Graph {
  node = [];
  initializer = [];
  input = [];
  output = [];
  #names = 0;
  #state = 1;

  /** @param {string} precision */
  constructor(precision) {
    this.precision = precision;
  }

  /** The same numbers in -1..1 for every precision, so that their results can be compared. */
  #random(count) {
    return Array.from({ length: count }, () => {
      this.#state = (Math.imul(this.#state, 1664525) + 1013904223) | 0;
      return this.#state / 2 ** 31;
    });
  }

  constant(dataType, dims, values) {
    const name = `c${this.#names++}`;
    this.initializer.push({ name, dataType, dims, rawData: new Uint8Array(values.buffer) });
    return name;
  }

  floats(dims, scale) {
    const values = this.#random(dims.reduce((count, size) => count * size));
    return this.constant(
      FLOAT,
      dims,
      Float32Array.from(values, (value) => value * scale),
    );
  }

  list(...values) {
    return this.constant(INT64, [values.length], BigInt64Array.from(values, BigInt));
  }

  given(name, elemType, dims) {
    const shape = { dim: dims.map((dimValue) => ({ dimValue })) };
    this.input.push({ name, type: { tensorType: { elemType, shape } } });
    return name;
  }

  give(name, value) {
    this.node.push({ opType: "Identity", input: [value], output: [name] });
    this.output.push({ name, type: { tensorType: { elemType: FLOAT } } });
  }

  run(opType, input, { outputs = 1, domain = "", ...integers } = {}) {
    const output = Array.from({ length: outputs }, () => `v${this.#names++}`);
    const attribute = Object.entries(integers).map(([name, i]) => ({
      name,
      i,
      type: AttributeProto.AttributeType.INT,
    }));
    this.node.push({ opType, domain, input, output, attribute });
    return outputs === 1 ? output[0] : output;
  }

  reshape(value, ...dims) {
    return this.run("Reshape", [value, this.list(...dims)]);
  }

  embed(name, { slots, rows }, width) {
    const chosen = this.run("Gather", [this.floats([rows, width], slots ** -0.5), this.given(name, INT32, [slots])]);
    return this.run("ReduceSum", [chosen, this.list(0)]);
  }

  norm(value, width) {
    const ones = this.constant(FLOAT, [width], new Float32Array(width).fill(1));
    return this.run("SimplifiedLayerNormalization", [value, ones], { axis: -1 });
  }

  linear(value, inputs, outputs) {
    const [dims, scale] = [[inputs, outputs], inputs ** -0.5];
    if (this.precision === "fp32") return this.run("MatMul", [value, this.floats(dims, scale)]);
    const [type, array, zero] = this.precision === "int8" ? [INT8, Int8Array, 0] : [UINT8, Uint8Array, 128];
    const steps = this.#random(inputs * outputs).map((weight) => zero + Math.round(127 * weight));
    const weights = this.constant(type, dims, new array(steps));
    const scales = this.constant(FLOAT, [1], Float32Array.of(scale / 127));
    const zeros = this.constant(type, [1], new array([zero]));
    return this.run("DynamicQuantizeMatMul", [value, weights, scales, zeros], { domain: "com.microsoft" });
  }
}

function attend(graph, layer, qkv, { width, heads, window }) {
  const [headWidth, past] = [width / heads, window - 1];
  const thirds = graph.run("Split", [graph.reshape(qkv, 3 * heads, 1, headWidth)], { outputs: 3, axis: 0 });
  const [query, key, value] = thirds;
  graph.give(`key${layer}`, key);
  graph.give(`value${layer}`, value);
  const biased = () => graph.run("Add", [query, graph.floats([heads, 1, headWidth], 0.1)]);

  const byContent = biased();
  const old = graph.run("MatMul", [byContent, graph.given(`keys${layer}`, FLOAT, [heads, headWidth, past])]);
  const newest = graph.run("MatMul", [byContent, graph.reshape(key, heads, headWidth, 1)]);
  const byDistance = graph.run("MatMul", [biased(), graph.floats([heads, headWidth, window], 0.1)]);
  const inRingOrder = graph.run("Gather", [byDistance, "distances"], { axis: 2 });
  const scores = graph.run("Add", [graph.run("Concat", [old, newest], { axis: 2 }), inRingOrder]);

  const shares = graph.run("Softmax", [scores]);
  const [ofOld, ofNewest] = graph.run("Split", [shares, graph.list(past, 1)], { outputs: 2, axis: 2 });
  const fromOld = graph.run("MatMul", [ofOld, graph.given(`values${layer}`, FLOAT, [heads, past, headWidth])]);
  return graph.reshape(graph.run("Add", [fromOld, graph.run("Mul", [ofNewest, value])]), 1, width);
}

export function peerModel(shape, precision) {
  const [graph, { width }] = [new Graph(precision), shape];
  graph.given("distances", INT32, [shape.window]);
  let x = graph.embed("step", shape.step, width);
  for (let layer = 0; layer < shape.layers; layer++) {
    const attended = attend(graph, layer, graph.linear(graph.norm(x, width), width, 3 * width), shape);
    x = graph.run("Add", [x, graph.linear(attended, width, width)]);
    const inner = graph.run("Relu", [graph.linear(graph.norm(x, width), width, 4 * width)]);
    x = graph.run("Add", [x, graph.linear(inner, 4 * width, width)]);
  }
  const state = graph.norm(x, width);
  const scores = shape.fields.map((field, index) => {
    const sum = graph.run("Add", [
      graph.embed(`field${index}`, field, field.hidden),
      graph.linear(state, width, field.hidden),
    ]);
    return graph.linear(graph.run("Relu", [sum]), field.hidden, field.classes);
  });
  graph.give("scores", graph.run("Concat", scores, { axis: 1 }));

  const opsetImport = [{ version: 17 }, { domain: "com.microsoft", version: 1 }];
  return ModelProto.encode({ irVersion: 8, opsetImport, graph: { ...graph, name: "step" } }).finish();
}
