//! Saving the song as a file.

use cavatina_formats::midi;
use cavatina_kit::save;
use futures_util::future::{AbortHandle, abortable};
use gloo_file::Blob;
use leptos::{prelude::*, task::spawn_local};

use super::{Studio, Trouble};

/// A WAV file that is being rendered.
pub struct Export {
    share: f32,
    abort: AbortHandle,
}

impl Studio {
    pub fn download_midi(self) {
        let bytes = self.song(midi::write);
        save(Blob::new_with_options(&bytes[..], Some("audio/midi")), &self.file_name("mid"));
    }

    /// Renders the project as it is now; later edits do not reach the file.
    pub fn download_wav(self) {
        self.notices.clear(Trouble::Export);
        if self.export_share().is_some() || !self.is_complete() {
            return;
        }
        let (project, name) = (self.project.get(), self.file_name("wav"));
        let on_progress = move |share| {
            self.export.update(|export| export.iter_mut().for_each(|export| export.share = share))
        };
        let (rendering, abort) =
            abortable(async move { self.playback.player().export_wav(&project, on_progress).await });
        self.export.set(Some(Export { share: 0.0, abort }));
        spawn_local(async move {
            let Ok(result) = rendering.await else { return };
            self.export.set(None);
            match result {
                Ok(blob) => save(blob.into(), &name),
                Err(message) => self.notices.show(Trouble::Export, &message),
            }
        });
    }

    pub fn export_share(self) -> Option<f32> {
        self.export.read().as_ref().map(|export| export.share)
    }

    pub fn stop_export(self) {
        if let Some(export) = self.export.write().take() {
            export.abort.abort();
        }
    }

    fn file_name(self, extension: &str) -> String {
        format!(
            "cavatina{}.{extension}",
            self.composer.seed.get().map(|seed| format!("-{seed}")).unwrap_or_default()
        )
    }
}
