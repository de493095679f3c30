//! Sends one request to an OpenAI-compatible `chat/completions`, and says what its answer means.
//!
//! Invariant: code goes only to the URL that the user named, and neither the key nor a secret in that URL reaches a
//! message or a summary.

use std::io::Read;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use reqwest::blocking::{Client, Response};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{StatusCode, redirect};
use serde_json::{Value, json};
use url::Url;

use super::budget::Tokens;
use super::dialect::Dialect;
use super::prompt::INSTRUCTION;
use super::reply::whole_sentences;
use crate::base::error::{Error, Result, with_causes};
use crate::base::text;

pub const KEY_VARIABLE: &str = "SDL_LLM_API_KEY";
const MAX_REPLY_BYTES: u64 = 1 << 20;
/// Local servers take any short word as a key, and hiding that would blank out ordinary text.
const MIN_SECRET_BYTES: usize = 8;

pub struct Endpoint {
    client: Client,
    url: Url,
    secrets: Vec<String>,
    dialect: Mutex<Dialect>,
}

pub enum Outcome {
    /// `tokens` are those that the server counted, if it says.
    Answered { reply: String, tokens: Option<Tokens> },
    /// The request was not charged for. It is worth another try, after `pause` if the server asks for one.
    Busy { reason: String, pause: Option<Duration> },
    /// The request is worth another try, though it may have been charged for.
    Lost { reason: String },
    /// This request will never succeed, but others may.
    Refused { reason: String },
    /// No request will succeed.
    Hopeless(Error),
}

impl Endpoint {
    pub fn new(base_url: &str, timeout: Duration) -> Result<Self> {
        let url = completions_url(base_url)?;
        let key = std::env::var(KEY_VARIABLE).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        let client = client(key.as_deref(), timeout)?;

        let mut secrets = Vec::new();
        secrets.extend(key);
        secrets.extend(url.password().map(str::to_owned));
        secrets.extend(url.query_pairs().map(|(_, value)| value.into_owned()));
        secrets.retain(|secret| secret.len() >= MIN_SECRET_BYTES);
        Ok(Self { client, url, secrets, dialect: Mutex::new(Dialect::Usual) })
    }

    pub fn ask(&self, model: &str, prompt: &str, max_tokens: u64) -> Outcome {
        let messages = json!([{"role": "system", "content": INSTRUCTION}, {"role": "user", "content": prompt}]);
        let mut request = json!({"model": model, "messages": messages});
        let dialect = *self.dialect.lock().expect("no holder panics");
        dialect.add_fields(&mut request, max_tokens);
        match self.client.post(self.url.clone()).body(request.to_string()).send() {
            Ok(response) => self.interpret(response, dialect),
            Err(cause) => self.without_response(cause),
        }
    }

    fn without_response(&self, cause: reqwest::Error) -> Outcome {
        let never_arrived = cause.is_connect();
        let reason = self.without_secrets(&with_causes(&cause.without_url()));
        if never_arrived { Outcome::Busy { reason, pause: None } } else { Outcome::Lost { reason } }
    }

    fn interpret(&self, response: Response, asked_in: Dialect) -> Outcome {
        let status = response.status();
        let pause = asked_pause(&response);
        let mut bytes = Vec::new();
        if let Err(cause) = response.take(MAX_REPLY_BYTES).read_to_end(&mut bytes) {
            return Outcome::Lost { reason: format!("the reply broke off: {}", cause.kind()) };
        }
        let body = text::decode(&bytes);
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        if status == StatusCode::OK && json["choices"][0]["message"].is_object() {
            return self.answer_in(&json);
        }

        let complaint = self.without_secrets(json["error"]["message"].as_str().unwrap_or(&body));
        let reason = format!("{status}: {}", text::printable(&text::clip(text::collapse(&complaint), 300)));
        if matches!(status, StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY)
            && let Some(next) = asked_in.after(&body)
        {
            let mut dialect = self.dialect.lock().expect("no holder panics");
            *dialect = next.max(*dialect);
            return Outcome::Busy { reason, pause: Some(Duration::ZERO) };
        }
        match status {
            StatusCode::OK => Outcome::Lost { reason: format!("the reply is no chat completion: {reason}") },
            StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE | StatusCode::UNPROCESSABLE_ENTITY => {
                Outcome::Refused { reason }
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                hopeless(&reason, &format!("check the key in {KEY_VARIABLE}"))
            }
            _ if status == StatusCode::PAYMENT_REQUIRED || body.contains("insufficient_quota") => {
                hopeless(&reason, "add credit to the account")
            }
            StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT => Outcome::Busy { reason, pause },
            _ if status.is_server_error() => Outcome::Busy { reason, pause },
            _ => hopeless(&reason, "check `--model`, and that `--endpoint` is the base URL, which mostly ends in /v1"),
        }
    }

    fn answer_in(&self, completion: &Value) -> Outcome {
        let choice = &completion["choices"][0];
        let mut reply = choice["message"]["content"].as_str().unwrap_or("");
        if choice["finish_reason"] == "length" {
            reply = whole_sentences(reply);
        }
        Outcome::Answered { reply: self.without_secrets(reply), tokens: counted_tokens(&completion["usage"]) }
    }

    fn without_secrets(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.secrets {
            text = text.replace(secret, "…");
        }
        text
    }
}

/// `base_url` may already end in `/chat/completions`.
fn completions_url(base_url: &str) -> Result<Url> {
    let mut url = Url::parse(base_url.trim()).map_err(|cause| unusable(&cause.to_string()).caused_by(cause))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(unusable("it does not start with http:// or https://"));
    }
    let base_path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
    url.set_path(&format!("{base_path}/chat/completions"));
    Ok(url)
}

fn client(key: Option<&str>, timeout: Duration) -> Result<Client> {
    let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
    if let Some(key) = key {
        let bearer = HeaderValue::try_from(format!("Bearer {key}")).map_err(|cause| {
            Error::usage(format!("{KEY_VARIABLE} has a line break in it")).hint("set it again").caused_by(cause)
        })?;
        headers.insert(AUTHORIZATION, bearer);
    }
    // A redirect would send the code to a place that nobody named.
    let builder = Client::builder().default_headers(headers).timeout(timeout).redirect(redirect::Policy::none());
    builder.build().map_err(|cause| {
        let cause = cause.without_url();
        unusable(&with_causes(&cause)).caused_by(cause)
    })
}

fn counted_tokens(usage: &Value) -> Option<Tokens> {
    Some(Tokens { input: usage["prompt_tokens"].as_u64()?, output: usage["completion_tokens"].as_u64()? })
}

/// Reads `Retry-After`, which is a number of seconds or a date.
fn asked_pause(response: &Response) -> Option<Duration> {
    let given = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = given.parse()
        && let Ok(pause) = Duration::try_from_secs_f64(seconds)
    {
        return Some(pause);
    }
    let date = httpdate::parse_http_date(given).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}

fn unusable(reason: &str) -> Error {
    Error::usage(format!("the endpoint is not usable: {reason}"))
        .hint("give a base URL, such as http://localhost:8080/v1")
}

fn hopeless(reason: &str, hint: &str) -> Outcome {
    Outcome::Hopeless(Error::network(format!("the endpoint answered {reason}")).hint(hint))
}
