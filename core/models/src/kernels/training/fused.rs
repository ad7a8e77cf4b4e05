//! Adds an operation with its own gradient to burn's autodiff graph.

use std::{fmt, ops::Deref};

use burn::{
    backend::{
        Autodiff, Flex,
        autodiff::{
            checkpoint::{base::Checkpointer, strategy::NoCheckpointing},
            grads::Gradients,
            ops::{Backward, Ops},
        },
        flex::FlexTensor,
    },
    tensor::{Tensor, TensorData},
};

/// A row-major matrix that shares its values with a tensor.
#[derive(Clone)]
pub struct Matrix(FlexTensor);

impl Matrix {
    pub fn new(values: Vec<f32>, columns: usize) -> Self {
        let shape = [values.len() / columns, columns];
        Self(FlexTensor::from_data(TensorData::new(values, shape)))
    }

    pub fn shape(&self) -> [usize; 2] {
        self.0.layout().shape().dims()
    }
}

impl Deref for Matrix {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        self.0.as_slice().expect("a matrix is made contiguous")
    }
}

struct Gradient<F>(F);

impl<F> fmt::Debug for Gradient<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Gradient")
    }
}

impl<F, const N: usize> Backward<Flex, N> for Gradient<F>
where
    F: FnOnce(Matrix) -> [Matrix; N] + Send + 'static,
{
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let of_output = Matrix(gradients.consume::<Flex>(&ops.node).to_contiguous());
        for (input, gradient) in ops.parents.into_iter().zip(self.0(of_output)) {
            if let Some(input) = input {
                gradients.register::<Flex>(input.id, gradient.0);
            }
        }
    }
}

/// `forward` returns the output, and a function from the output's gradient to those of the inputs.
pub fn fused<F, const N: usize>(
    inputs: [&Tensor<2>; N],
    forward: impl FnOnce([Matrix; N]) -> (Matrix, F),
) -> Tensor<2>
where
    F: FnOnce(Matrix) -> [Matrix; N] + Send + 'static,
{
    let inputs = inputs.map(|input| {
        input
            .clone()
            .try_into_primitive::<Autodiff<Flex>>()
            .expect("training tensors are on the autodiff CPU device")
    });
    let (output, backward) =
        forward(inputs.each_ref().map(|input| Matrix(input.primitive().to_contiguous())));
    let nodes = inputs.each_ref().map(|input| input.node());
    let output = Gradient(backward).prepare::<NoCheckpointing>(nodes).compute_bound().stateless(output.0);
    Tensor::from_primitive::<Autodiff<Flex>>(output)
}
