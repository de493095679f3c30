//! Downloads a model's files from Hugging Face, or from the mirror in `HF_ENDPOINT`.

use std::io::Read;
use std::time::Duration;

use bytes::Bytes;
use reqwest::StatusCode;
use reqwest::blocking::Client;

use super::weights::FILES;
use crate::base::error::with_causes;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;

const MAX_FILE_BYTES: u64 = 2 << 30;
/// For each read, not for a whole file.
const PATIENCE: Duration = Duration::from_secs(300);

pub fn download(name: &str, progress: &dyn Progress) -> Result<[Bytes; 4]> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let hub = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
    let failed = |cause: String| {
        Error::new(format!("cannot fetch the model {name}: {cause}"))
            .hint("check its name and the network, or download it yourself and pass `--model` with the folder")
    };
    let client =
        Client::builder().timeout(PATIENCE).build().map_err(|cause| failed(with_causes(&cause.without_url())))?;
    let mut files = <[Bytes; 4]>::default();
    progress.start(&format!("fetching {name}:"), FILES.len());
    for (bytes, file) in files.iter_mut().zip(FILES) {
        let request = client.get(format!("{}/{name}/resolve/main/{file}", hub.trim_end_matches('/')));
        let request =
            variable("HF_TOKEN").into_iter().fold(request, |request, token| request.bearer_auth(token.trim()));
        let response = request.send().map_err(|cause| failed(with_causes(&cause.without_url())))?;
        match response.status() {
            StatusCode::NOT_FOUND if file == FILES[3] => continue,
            status if !status.is_success() => return Err(failed(format!("{file}: {status}"))),
            _ => {}
        }
        let (mut body, declared) = (Vec::new(), response.content_length().unwrap_or(0));
        let limit = if declared > MAX_FILE_BYTES { 0 } else { MAX_FILE_BYTES + 1 };
        response.take(limit).read_to_end(&mut body).map_err(|cause| failed(format!("{file}: {cause}")))?;
        if declared.max(body.len() as u64) > MAX_FILE_BYTES {
            return Err(failed(format!("{file} has over {} GiB", MAX_FILE_BYTES >> 30)));
        }
        *bytes = body.into();
        progress.advance(1);
    }
    Ok(files)
}
