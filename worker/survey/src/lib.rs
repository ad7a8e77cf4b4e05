//! Builds listening tests and their reports, so that the organiser's page needs no server for either.
#![cfg(target_arch = "wasm32")]

use std::error::Error;

use cavatina_jobs::survey::{self, Package};
use cavatina_protocol::survey::{OUTPUTS, Reply, Request};
use cavatina_survey::analysis::Analysis;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_message(message: Array);
}

fn reply(reply: Reply, files: Vec<Vec<u8>>) {
    let blob = |bytes: Vec<u8>| {
        Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(&bytes[..]))).unwrap_throw()
    };
    let reply = Uint8Array::from(&cavatina_protocol::encode(&reply)[..]);
    post_message(Array::of2(&reply, &files.into_iter().map(blob).collect::<Array>()));
}

#[wasm_bindgen]
pub async fn work(request: Vec<u8>, files: Vec<Blob>) {
    match answer(&request, &files).await {
        Ok((files, notices)) => reply(Reply::Finished(Ok(notices)), files),
        Err(cause) => reply(Reply::Finished(Err(cause.to_string())), Vec::new()),
    }
}

async fn read(file: &Blob) -> Result<Vec<u8>, String> {
    if file.size() > Package::MOST_BYTES as f64 {
        return Err(format!("a file may take up to {} MB", Package::MOST_BYTES >> 20));
    }
    let buffer = JsFuture::from(file.array_buffer())
        .await
        .map_err(|_| "a file has been moved or changed; add it again")?;
    Ok(Uint8Array::new(&buffer).to_vec())
}

async fn fetch(path: String) -> Result<Vec<u8>, String> {
    cavatina_download::download(&format!("../{path}"), |_| ()).await
}

async fn answer(request: &[u8], files: &[Blob]) -> Result<(Vec<Vec<u8>>, Vec<String>), Box<dyn Error>> {
    match cavatina_protocol::decode(request)? {
        Request::Build { design, entropy } => {
            let (upload, progress) = (
                async |index: usize| read(&files[index]).await,
                |share| reply(Reply::Progress(share), Vec::new()),
            );
            let (package, notices) = survey::build(&design, upload, fetch, entropy, progress).await?;
            Ok((vec![package.into_bytes()], notices))
        }
        Request::Export => {
            let package = Package::read(&read(&files[0]).await?)?;
            Ok((vec![survey::archive(package.into_static_site(fetch).await?)], Vec::new()))
        }
        Request::Report(names) => {
            let mut contents = Vec::new();
            for file in files {
                contents.push(read(file).await?);
            }
            let files: Vec<_> =
                names.iter().zip(&contents).map(|(name, bytes)| (&name[..], &bytes[..])).collect();
            let ratings = survey::ratings_of(&files)?;
            let analysis = Analysis::of(&ratings);
            Ok((OUTPUTS.map(|output| output.of(&analysis, &names[0])).into(), Vec::new()))
        }
    }
}
