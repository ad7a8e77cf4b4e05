//! The weights file: a network's configuration, and its matrices as small whole numbers, deflated.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::composer::Config;

const MAGIC: &[u8] = b"CVW1";
/// Above the largest network that can be trained.
const MOST_BYTES: usize = 1 << 28;
/// Seven bits a value, as the eighth would only lengthen the download.
const LARGEST_VALUE: f32 = 63.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A table of which `slots` rows are summed.
    Table {
        slots: usize,
    },
    /// A table that is added to a layer's output. It starts at zero, and so stay the rows that are never read.
    Offsets,
    Hidden,
    /// Writes to the residual stream.
    Residual,
    Output,
}

/// A matrix of the network. A linear layer has one row for each output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub shape: [usize; 2],
    pub purpose: Purpose,
}

/// A network's configuration.
pub trait Layout: Serialize + DeserializeOwned {
    fn parameters(&self) -> Vec<Parameter>;
    fn is_supported(&self) -> bool;
}

/// A row-major matrix in which each row has a scale of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quantised {
    pub columns: usize,
    pub scales: Vec<f32>,
    pub values: Vec<i8>,
}

impl Quantised {
    pub fn new(values: &[f32], columns: usize) -> Self {
        let scale = |row: &[f32]| {
            row.iter().fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.abs() / LARGEST_VALUE))
        };
        let scales: Vec<f32> = values.chunks(columns).map(scale).collect();
        let rows = values.chunks(columns).zip(&scales);
        let values = rows.flat_map(|(row, scale)| row.iter().map(move |value| (value / scale).round() as i8));
        Self { columns, values: values.collect(), scales }
    }

    pub fn shape(&self) -> [usize; 2] {
        [self.scales.len(), self.columns]
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = f32> {
        let scale = self.scales[row];
        self.values[row * self.columns..][..self.columns].iter().map(move |&value| f32::from(value) * scale)
    }

    pub fn to_floats(&self) -> Vec<f32> {
        (0..self.scales.len()).flat_map(|row| self.row(row)).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weights<C = Config> {
    pub config: C,
    pub matrices: BTreeMap<String, Quantised>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum WeightsError {
    #[error("this is not a Cavatina weights file")]
    NotWeights,
    #[error("the weights file is damaged or cut short")]
    Damaged,
}

impl<C: Layout> Weights<C> {
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).expect("weights hold only sized lists and numbers");
        [MAGIC, &miniz_oxide::deflate::compress_to_vec_zlib(&body, 9)].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WeightsError> {
        let body = bytes.strip_prefix(MAGIC).ok_or(WeightsError::NotWeights)?;
        let body = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(body, MOST_BYTES);
        body.ok()
            .and_then(|body| postcard::from_bytes(&body).ok())
            .filter(Self::is_whole)
            .ok_or(WeightsError::Damaged)
    }

    fn is_whole(&self) -> bool {
        let fits = |matrix: &Quantised, shape: [usize; 2]| {
            matrix.shape() == shape
                && Some(matrix.values.len()) == shape[0].checked_mul(shape[1])
                && matrix.scales.iter().all(|scale| scale.is_finite())
        };
        self.config.is_supported()
            && self.config.parameters().iter().all(|parameter| {
                self.matrices.get(&parameter.name).is_some_and(|matrix| fits(matrix, parameter.shape))
            })
    }
}
