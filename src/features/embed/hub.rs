//! Downloads a model's files from Hugging Face, or from the mirror that `HF_ENDPOINT` names.
//!
//! Invariant: no error quotes a URL, because that of a mirror can hold a password.

use std::io::Read;
use std::time::Duration;

use bytes::Bytes;
use reqwest::StatusCode;
use reqwest::blocking::{Client, Response};

use super::files::{ModelFiles, OPTIONAL_FILES, REQUIRED_FILES};
use crate::base::error::{Error, Result, with_causes};
use crate::base::progress::Progress;

const DEFAULT_HUB: &str = "https://huggingface.co";
const MAX_FILE_BYTES: u64 = 2 << 30;
/// It applies to each read, and not to a whole file.
const READ_TIMEOUT: Duration = Duration::from_secs(300);

pub fn download(model: &str, progress: &dyn Progress) -> Result<ModelFiles> {
    let hub = variable("HF_ENDPOINT").unwrap_or_else(|| DEFAULT_HUB.into());
    let client = Client::builder().timeout(READ_TIMEOUT).build().map_err(|cause| request_failed(model, cause))?;
    let download = Download { client, hub: hub.trim_end_matches('/'), model, progress };
    progress.start(&format!("fetching {model}:"), REQUIRED_FILES.len() + OPTIONAL_FILES.len());
    ModelFiles::gather(|file| download.fetch(file))
}

struct Download<'a> {
    client: Client,
    hub: &'a str,
    model: &'a str,
    progress: &'a dyn Progress,
}

impl Download<'_> {
    /// Gives no bytes for an optional file that the model lacks.
    fn fetch(&self, file: &str) -> Result<Bytes> {
        let mut request = self.client.get(format!("{}/{}/resolve/main/{file}", self.hub, self.model));
        if let Some(token) = variable("HF_TOKEN") {
            request = request.bearer_auth(token.trim());
        }
        let response = request.send().map_err(|cause| request_failed(self.model, cause))?;

        let status = response.status();
        if status == StatusCode::NOT_FOUND && OPTIONAL_FILES.contains(&file) {
            return Ok(Bytes::new());
        }
        if !status.is_success() {
            return Err(cannot_fetch(self.model, &format!("{file}: {status}")));
        }
        let body = self.read_body(file, response)?;
        self.progress.advance(1);
        Ok(body)
    }

    fn read_body(&self, file: &str, response: Response) -> Result<Bytes> {
        let too_large = || cannot_fetch(self.model, &format!("{file} has over {} GiB", MAX_FILE_BYTES >> 30));
        if response.content_length().unwrap_or(0) > MAX_FILE_BYTES {
            return Err(too_large());
        }
        let mut body = Vec::new();
        if let Err(cause) = response.take(MAX_FILE_BYTES + 1).read_to_end(&mut body) {
            return Err(cannot_fetch(self.model, &format!("{file}: {cause}")).caused_by(cause));
        }
        if body.len() as u64 > MAX_FILE_BYTES {
            return Err(too_large());
        }
        Ok(body.into())
    }
}

/// An empty variable counts as one that is not set.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn request_failed(model: &str, cause: reqwest::Error) -> Error {
    let cause = cause.without_url();
    cannot_fetch(model, &with_causes(&cause)).caused_by(cause)
}

fn cannot_fetch(model: &str, reason: &str) -> Error {
    Error::network(format!("cannot fetch the model {model}: {reason}"))
        .hint("check its name and the network, or download it yourself and pass `--model` with the folder")
}
