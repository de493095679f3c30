//! One request to an OpenAI-compatible `chat/completions`, and what its answer means.

use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use reqwest::blocking::{Client, Response};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{StatusCode, redirect};
use serde_json::{Value, json};
use url::Url;

use super::budget::Tokens;
use super::prompt::INSTRUCTION;
use crate::base::error::with_causes;
use crate::base::error::{Error, Result};
use crate::base::text;

pub const KEY_VARIABLE: &str = "SDL_LLM_API_KEY";
const MAX_REPLY_BYTES: u64 = 1 << 20;

pub struct Endpoint {
    client: Client,
    url: Url,
    /// What must reach no message or artifact.
    secrets: Vec<String>,
    /// OpenAI's reasoning models refuse `max_tokens` and `temperature`, and other servers know only those.
    is_strict: AtomicBool,
}

pub enum Outcome {
    /// With the tokens that the server counted, if it says.
    Answered(String, Option<Tokens>),
    /// Worth another try, after this long if the server says. It was not charged for.
    Busy(String, Option<Duration>),
    /// Worth another try, though it may have been charged for.
    Lost(String),
    /// This request will never do, but others may.
    Refused(String),
    Hopeless(Error),
}

impl Endpoint {
    pub fn new(given: &str, timeout: Duration) -> Result<Self> {
        let unusable = |cause: &str| {
            Error::new(format!("the endpoint is not usable: {cause}"))
                .hint("give a base URL, such as http://localhost:8080/v1")
        };
        let mut url = Url::parse(given.trim()).map_err(|cause| unusable(&cause.to_string()))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(unusable("it does not start with http:// or https://"));
        }
        url.set_path(&format!(
            "{}/chat/completions",
            url.path().trim_end_matches('/').trim_end_matches("/chat/completions")
        ));
        let key = std::env::var(KEY_VARIABLE).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
        if let Some(key) = &key {
            let value = HeaderValue::try_from(format!("Bearer {key}"));
            let value =
                value.map_err(|_| Error::new(format!("{KEY_VARIABLE} has a line break in it")).hint("set it again"))?;
            headers.insert(AUTHORIZATION, value);
        }
        // A redirect would send the code to a place that nobody named.
        let client =
            Client::builder().default_headers(headers).timeout(timeout).redirect(redirect::Policy::none()).build();
        let in_url =
            url.password().map(str::to_owned).into_iter().chain(url.query_pairs().map(|(_, value)| value.into()));
        // A short stand-in, as local servers take, would blank out ordinary words.
        let secrets = key.into_iter().chain(in_url).filter(|secret| secret.len() >= 8).collect();
        Ok(Self {
            client: client.map_err(|cause| unusable(&with_causes(&cause.without_url())))?,
            url,
            secrets,
            is_strict: false.into(),
        })
    }

    fn without_secrets(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "…"))
    }

    pub fn ask(&self, model: &str, prompt: &str, max_tokens: u64) -> Outcome {
        let messages = json!([{"role": "system", "content": INSTRUCTION}, {"role": "user", "content": prompt}]);
        let is_strict = self.is_strict.load(Ordering::Relaxed);
        let body = match is_strict {
            true => json!({"model": model, "messages": messages, "max_completion_tokens": max_tokens}),
            false => json!({"model": model, "messages": messages, "max_tokens": max_tokens, "temperature": 0}),
        };
        let response = match self.client.post(self.url.clone()).body(body.to_string()).send() {
            Ok(response) => response,
            Err(cause) if cause.is_connect() => {
                return Outcome::Busy(self.without_secrets(&with_causes(&cause.without_url())), None);
            }
            Err(cause) => return Outcome::Lost(self.without_secrets(&with_causes(&cause.without_url()))),
        };
        let (status, wait, mut bytes) = (response.status(), asked_wait(&response), Vec::new());
        if let Err(cause) = response.take(MAX_REPLY_BYTES).read_to_end(&mut bytes) {
            return Outcome::Lost(format!("the reply broke off: {}", cause.kind()));
        }
        let text = text::decode(&bytes);
        let reply: Value = serde_json::from_str(&text).unwrap_or_default();
        let said = self.without_secrets(reply["error"]["message"].as_str().unwrap_or(&text));
        let cause = format!("{status}: {}", text::printable(&text::clip(text::collapse(&said), 300)));
        let hopeless = |hint: &str| Outcome::Hopeless(Error::new(format!("the endpoint answered {cause}")).hint(hint));
        match status {
            StatusCode::OK if reply["choices"][0]["message"].is_object() => {
                let count = |name: &str| reply["usage"][name].as_u64();
                let tokens = count("prompt_tokens")
                    .zip(count("completion_tokens"))
                    .map(|(input, output)| Tokens { input, output });
                let content = reply["choices"][0]["message"]["content"].as_str().unwrap_or("");
                let is_cut_off = reply["choices"][0]["finish_reason"] == "length";
                let ends_sentence = |end: &usize| content[*end..].chars().next().is_none_or(char::is_whitespace);
                let last_stop = content.rmatch_indices('.').map(|(at, _)| at + 1).find(ends_sentence);
                let whole = if is_cut_off { last_stop.unwrap_or(0) } else { content.len() };
                Outcome::Answered(self.without_secrets(&content[..whole]), tokens)
            }
            StatusCode::OK => Outcome::Lost(format!("the reply is no chat completion: {cause}")),
            StatusCode::BAD_REQUEST if !is_strict && text.contains("max_completion_tokens") => {
                self.is_strict.store(true, Ordering::Relaxed);
                Outcome::Busy(cause, Some(Duration::ZERO))
            }
            StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE | StatusCode::UNPROCESSABLE_ENTITY => {
                Outcome::Refused(cause)
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => hopeless(&format!("check the key in {KEY_VARIABLE}")),
            _ if status == StatusCode::PAYMENT_REQUIRED || text.contains("insufficient_quota") => {
                hopeless("add credit to the account")
            }
            StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT => Outcome::Busy(cause, wait),
            _ if status.is_server_error() => Outcome::Busy(cause, wait),
            _ => hopeless("check `--model`, and that `--endpoint` is the base URL, which mostly ends in /v1"),
        }
    }
}

/// `Retry-After` is a number of seconds or a date.
fn asked_wait(response: &Response) -> Option<Duration> {
    let given = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until = || Some(httpdate::parse_http_date(given).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    given.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until)
}
