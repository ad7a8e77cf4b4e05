//! The networks, and the kernels that run them.
