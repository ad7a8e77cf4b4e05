//! The composer's network on WebGPU, loaded on demand by the compute worker.
