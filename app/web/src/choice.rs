//! Which back end writes the next song.

use cavatina_protocol::compute::Backend;

/// Milliseconds for one note on each back end, or why WebGPU is not a candidate.
#[derive(Clone, Debug, PartialEq)]
pub struct Speeds {
    pub simd: f32,
    pub webgpu: Result<f32, String>,
}

impl Speeds {
    /// The text to remember. A failure may be gone by the next visit, so it has none.
    pub fn to_text(&self) -> Option<String> {
        self.webgpu.as_ref().ok().map(|webgpu| format!("{} {webgpu}", self.simd))
    }

    pub fn from_text(text: &str) -> Option<Self> {
        let (simd, webgpu) = text.split_once(' ')?;
        Some(Self { simd: simd.parse().ok()?, webgpu: Ok(webgpu.parse().ok()?) })
    }
}

/// The user's preference if there is one, and otherwise SIMD until WebGPU has been measured to be faster.
pub fn choose(preference: Option<Backend>, speeds: Option<&Speeds>) -> Backend {
    let webgpu_wins =
        speeds.is_some_and(|Speeds { simd, webgpu }| webgpu.as_ref().is_ok_and(|time| time < simd));
    preference.unwrap_or(if webgpu_wins { Backend::WebGpu } else { Backend::Simd })
}

pub fn name(backend: Backend) -> &'static str {
    match backend {
        Backend::Simd => "SIMD",
        Backend::WebGpu => "WebGPU",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn speeds(webgpu: Result<f32, &str>) -> Speeds {
        Speeds { simd: 1.5, webgpu: webgpu.map_err(Into::into) }
    }

    #[test]
    fn automatic_takes_webgpu_only_when_it_was_faster() {
        assert_eq!(choose(None, None), Backend::Simd);
        assert_eq!(choose(None, Some(&speeds(Ok(2.0)))), Backend::Simd);
        assert_eq!(choose(None, Some(&speeds(Err("no adapter")))), Backend::Simd);
        assert_eq!(choose(None, Some(&speeds(Ok(1.0)))), Backend::WebGpu);
        assert_eq!(choose(Some(Backend::Simd), Some(&speeds(Ok(1.0)))), Backend::Simd);
    }

    #[test]
    fn only_a_full_measurement_is_remembered() {
        let full = speeds(Ok(0.25));
        assert_eq!(Speeds::from_text(&full.to_text().unwrap()), Some(full));
        assert_eq!(speeds(Err("no adapter")).to_text(), None);
        assert_eq!(Speeds::from_text("something else"), None);
    }
}
