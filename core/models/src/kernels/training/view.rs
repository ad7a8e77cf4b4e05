//! Matrix products on strided parts of a slice, which attention needs and tensors cannot write into.

use std::ops::Range;

/// Where a matrix lies in a slice.
#[derive(Clone, Copy)]
pub struct View {
    start: usize,
    shape: [usize; 2],
    strides: [usize; 2],
}

impl View {
    /// A whole row-major matrix.
    pub fn new(rows: usize, columns: usize) -> Self {
        Self { start: 0, shape: [rows, columns], strides: [columns, 1] }
    }

    pub fn rows(self, rows: Range<usize>) -> Self {
        Self { start: self.start + rows.start * self.strides[0], shape: [rows.len(), self.shape[1]], ..self }
    }

    pub fn columns(self, columns: Range<usize>) -> Self {
        self.transposed().rows(columns).transposed()
    }

    pub fn transposed(self) -> Self {
        Self { shape: [self.shape[1], self.shape[0]], strides: [self.strides[1], self.strides[0]], ..self }
    }

    /// The `width` values of each row that start on the diagonal.
    pub fn band(self, width: usize) -> Self {
        Self { shape: [self.shape[0], width], strides: [self.strides[0] + 1, 1], ..self }
    }

    fn end(self) -> usize {
        self.start + (self.shape[0] - 1) * self.strides[0] + (self.shape[1] - 1) * self.strides[1] + 1
    }
}

/// `out += left × right`
pub fn add_product(out: (&mut [f32], View), left: (&[f32], View), right: (&[f32], View)) {
    product(out, left, right, true);
}

/// `out = left × right`
pub fn set_product(out: (&mut [f32], View), left: (&[f32], View), right: (&[f32], View)) {
    product(out, left, right, false);
}

fn product(out: (&mut [f32], View), left: (&[f32], View), right: (&[f32], View), accumulate: bool) {
    let ([rows, depth], [_, columns]) = (left.1.shape, right.1.shape);
    assert!(out.1.shape == [rows, columns] && right.1.shape[0] == depth, "the shapes do not multiply");
    let [out_strides, left_strides, right_strides] =
        [out.1, left.1, right.1].map(|view| view.strides.map(|stride| stride as isize));
    let out = &mut out.0[out.1.start..out.1.end()];
    let [left, right] = [left, right].map(|(values, view)| &values[view.start..view.end()]);
    // SAFETY: each slice was just cut to span its whole view, and `out` is borrowed uniquely.
    unsafe {
        gemm::gemm(
            rows,
            columns,
            depth,
            out.as_mut_ptr(),
            out_strides[1],
            out_strides[0],
            accumulate,
            left.as_ptr(),
            left_strides[1],
            left_strides[0],
            right.as_ptr(),
            right_strides[1],
            right_strides[0],
            1.0,
            1.0,
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
    }
}
