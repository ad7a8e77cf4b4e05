//! The two back ends behind one predictor. If the GPU fails, SIMD catches up and the song goes on.

use cavatina_compose::{Predictor, tokens::Field};
use cavatina_jobs::compose::{LoadError, read_weights, simd_decoder};
use cavatina_models::{
    composer::{Decoder, Id},
    kernels::simd::Simd,
};
use cavatina_protocol::compute::Backend;

use crate::gpu::{GpuDecoder, GpuHost};

const LOST: &str = "the GPU device was lost";

pub struct Backends {
    pub host: GpuHost,
    pub simd: Decoder<Simd>,
    weights: Vec<u8>,
    gpu: Option<GpuDecoder>,
    /// The module cannot open a second device, so a loss lasts until the page is loaded again.
    is_lost: bool,
    /// The steps that the GPU has taken in this piece. `None` while SIMD is in use.
    gpu_steps: Option<Vec<Vec<Id>>>,
    /// How many branches the GPU has, and the steps that they have taken.
    gpu_branches: (usize, Vec<Vec<Id>>),
    /// Why the back end in use is not the one selected.
    pub fallback_reason: Option<String>,
}

impl Backends {
    pub fn new(host: GpuHost, weights: Vec<u8>) -> Result<Self, LoadError> {
        let simd = simd_decoder(&read_weights(&weights)?);
        Ok(Self {
            host,
            simd,
            weights,
            gpu: None,
            is_lost: false,
            gpu_steps: None,
            gpu_branches: (0, Vec::new()),
            fallback_reason: None,
        })
    }

    /// Chooses the back end for the next piece.
    pub async fn select(&mut self, backend: Backend) {
        self.fallback_reason = match backend {
            Backend::WebGpu if self.is_lost => Some(LOST.into()),
            Backend::WebGpu if self.gpu.is_none() => {
                self.host.open(&self.weights).await.map(|gpu| self.gpu = Some(gpu)).err()
            }
            _ => None,
        };
        self.gpu_steps = (backend == Backend::WebGpu && self.fallback_reason.is_none()).then(Vec::new);
    }

    pub fn in_use(&self) -> Backend {
        if self.gpu_steps.is_some() { Backend::WebGpu } else { Backend::Simd }
    }

    fn active_gpu(&self) -> Option<&GpuDecoder> {
        self.gpu.as_ref().filter(|_| self.gpu_steps.is_some())
    }

    fn lose_gpu(&mut self) {
        (self.gpu, self.is_lost, self.fallback_reason) = (None, true, Some(LOST.into()));
        let steps = self.gpu_steps.take().unwrap_or_default();
        let size = self.simd.network.config.size;
        // Older steps are out of reach of even the top layer.
        let in_reach = &steps[steps.len().saturating_sub(size.layers * size.window)..];
        in_reach.iter().for_each(|ids| self.simd.step(ids));
        let (branches, steps) = std::mem::take(&mut self.gpu_branches);
        self.simd.branch(branches);
        steps.iter().for_each(|ids| self.simd.step(ids));
    }
}

impl Predictor for Backends {
    fn restart(&mut self) {
        self.simd.restart();
        self.gpu_steps.iter_mut().for_each(Vec::clear);
        self.gpu_branches = (0, Vec::new());
        if self.active_gpu().is_some_and(|gpu| gpu.restart().is_err()) {
            self.lose_gpu();
        }
    }

    fn branch(&mut self, count: usize) {
        self.gpu_branches = (count, Vec::new());
        match self.active_gpu().map(|gpu| gpu.branch(count)) {
            None => self.simd.branch(count),
            Some(Err(_)) => self.lose_gpu(),
            Some(Ok(())) => {}
        }
    }

    fn step(&mut self, ids: &[Id]) {
        let Some(trunk) = &mut self.gpu_steps else { return self.simd.step(ids) };
        let (branches, on_branches) = &mut self.gpu_branches;
        if *branches > 0 { on_branches } else { trunk }.push(ids.to_vec());
        if self.active_gpu().is_some_and(|gpu| gpu.step(ids).is_err()) {
            self.lose_gpu();
        }
    }

    async fn scores(&mut self, field: Field, given: &[Id]) -> Vec<f32> {
        if let Some(gpu) = self.active_gpu() {
            match gpu.scores(field as usize, given).await {
                Some(scores) => return scores,
                None => self.lose_gpu(),
            }
        }
        self.simd.scores(field as usize, given).values
    }
}
