//! Sends a request, and decides what each kind of refusal calls for.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use reqwest::blocking::{RequestBuilder, Response};

use super::Model;
use super::wire::{self, Quirks, Wire};
use crate::base::text::{clip, one_line};
use crate::base::{secrets, tokens};

const MOST_RETRIES: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// A model on a laptop may need this long.
const PATIENCE: Duration = Duration::from_secs(600);
const MOST_REPLY_BYTES: u64 = 16 << 20;

#[derive(Clone)]
pub struct Message {
    pub role: &'static str,
    pub text: String,
}

#[derive(Default)]
pub struct Completion {
    pub text: String,
    pub tokens_in: usize,
    pub tokens_out: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// No other request would fare better.
    #[error("{0}")]
    Fatal(String),
    #[error("the prompt is too long for the model's context: raise that, or use another model")]
    TooLong,
    #[error("the time for this call is up")]
    OutOfTime,
    #[error("{0}")]
    Other(String),
}

pub struct Client {
    pub model: Model,
    http: reqwest::blocking::Client,
    quirks: Mutex<Quirks>,
    deadline: Option<Instant>,
}

impl Client {
    pub fn new(model: Model, deadline: Option<Instant>) -> Result<Self> {
        // A redirect would carry the key elsewhere.
        let http = crate::http::client()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(Duration::from_secs(15))
            .build()?;
        let quirks = Mutex::new(Quirks {
            wants_max_tokens: model.provider.wants_max_tokens,
            ..Quirks::default()
        });
        Ok(Self {
            model,
            http,
            quirks,
            deadline,
        })
    }

    pub(super) fn post(&self, path: &str) -> RequestBuilder {
        let left = self
            .deadline
            .map_or(PATIENCE, |it| it.saturating_duration_since(Instant::now()));
        let request = self
            .http
            .post(format!("{}{path}", self.model.address))
            .timeout(left);
        match (&self.model.key, self.model.provider.wire) {
            (key, Wire::Anthropic) => request
                .header("x-api-key", key.as_deref().unwrap_or_default())
                .header("anthropic-version", "2023-06-01"),
            (Some(key), _) => request.bearer_auth(key),
            (None, _) => request,
        }
    }

    /// A provider's words, which may quote the key.
    pub(super) fn quoted(&self, text: &str) -> String {
        let text = self
            .model
            .key
            .iter()
            .filter(|key| key.len() > 3)
            .fold(text.to_owned(), |text, key| text.replace(key, "…"));
        clip(&one_line(&secrets::mask(&text)), 300)
    }

    /// `used` is told of the tokens of every reply, whole or not, and says whether there is room for another.
    pub fn complete(
        &self,
        messages: &[Message],
        most_tokens: usize,
        mut used: impl FnMut(&Completion) -> bool,
    ) -> Result<Completion, Failure> {
        let (provider, mut retries) = (self.model.provider, 0);
        let mut quirks = *self.quirks.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let (path, body) = wire::request(&self.model, messages, most_tokens, quirks);
            let (status, wait, body) = match self.post(path).json(&body).send().and_then(read) {
                Ok(reply) => reply,
                Err(_) if self.deadline.is_some_and(|it| Instant::now() >= it) => {
                    return Err(Failure::OutOfTime);
                }
                Err(error) if error.is_builder() || (error.is_connect() && retries >= 1) => {
                    return Err(Failure::Fatal(
                        format!(
                            "cannot reach {}: check {} and {}",
                            provider.name, provider.address, provider.key
                        )
                        .trim_end_matches(" and ")
                        .to_owned(),
                    ));
                }
                Err(error) => (503, None, error.without_url().to_string()),
            };
            let values = wire::values(&body);
            let inner = values
                .iter()
                .flat_map(|it| [&it["error"], &it["choices"][0]["error"]])
                .find(|it| !it.is_null());
            let status = if status == 200 {
                inner.map_or(200, |error| {
                    error["code"]
                        .as_u64()
                        .filter(|code| (400..600).contains(code))
                        .unwrap_or(400) as u16
                })
            } else {
                status
            };
            let (lowered, said) = (
                body.to_lowercase(),
                self.quoted(inner.and_then(|it| it["message"].as_str()).unwrap_or(&body)),
            );
            let mentions = |words: &[&str]| words.iter().any(|word| lowered.contains(word));
            let may_stream = !quirks.only_streams && provider.wire != Wire::Ollama;
            match status {
                200 => {
                    let (mut completion, ending) = wire::completion(&values);
                    if completion.tokens_in == 0 && !completion.text.is_empty() {
                        (completion.tokens_in, completion.tokens_out) = (
                            messages.iter().map(|it| tokens::estimate(&it.text)).sum(),
                            tokens::estimate(&completion.text),
                        );
                    }
                    let has_room = used(&completion);
                    completion.text = super::reply::without_thoughts(&completion.text).to_owned();
                    match ending.as_str() {
                        "length" | "max_tokens" => {
                            return Err(Failure::Other(format!(
                                "the reply was cut off at the limit of {most_tokens} tokens; for a reasoning model, raise WIKIC_MAX_OUTPUT_TOKENS"
                            )));
                        }
                        "content_filter" | "refusal" | "error" => {
                            return Err(Failure::Other(format!(
                                "the reply is incomplete ({ending})"
                            )));
                        }
                        _ if completion.text.is_empty() && may_stream && has_room => {
                            quirks.only_streams = true
                        }
                        _ if completion.text.is_empty() => {
                            return Err(Failure::Other(format!("the reply was empty: {said}")));
                        }
                        _ => {
                            *self.quirks.lock().unwrap_or_else(PoisonError::into_inner) = quirks;
                            return Ok(completion);
                        }
                    }
                }
                401 | 403 if !mentions(&["moderat", "flagged"]) => {
                    return Err(Failure::Fatal(format!(
                        "{} refused the key ({status}): check {}",
                        provider.name,
                        if provider.key.is_empty() {
                            provider.address
                        } else {
                            provider.key
                        }
                    )));
                }
                _ if status == 402
                    || mentions(&["insufficient_quota", "credit balance"])
                    || (status == 429 && mentions(&["3036"])) =>
                {
                    return Err(Failure::Fatal(format!(
                        "the quota or credit at {} is used up ({said}): add to it, or try later",
                        provider.name
                    )));
                }
                300..400 | 404 => {
                    return Err(Failure::Fatal(format!(
                        "{} answered {status} ({said}): check WIKIC_MODEL and {}",
                        provider.name, provider.address
                    )));
                }
                _ if status == 413
                    || mentions(&[
                        "exceed_context_size",
                        "context_length",
                        "context length",
                        "context size",
                        "prompt is too long",
                    ]) =>
                {
                    return Err(Failure::TooLong);
                }
                400 | 422 if !quirks.refuses_temperature && mentions(&["temperature"]) => {
                    quirks.refuses_temperature = true
                }
                400 | 422 if !quirks.wants_max_tokens && mentions(&["max_completion_tokens"]) => {
                    quirks.wants_max_tokens = true
                }
                _ if may_stream && mentions(&["stream"]) && !mentions(&["upstream"]) => {
                    quirks.only_streams = true
                }
                408 | 409 | 429 | 500.. if retries < MOST_RETRIES => {
                    let wait = wait.unwrap_or(Duration::from_millis(250 << retries));
                    if self
                        .deadline
                        .is_some_and(|it| wait > it.saturating_duration_since(Instant::now()))
                    {
                        return Err(Failure::OutOfTime);
                    } else if wait > LONGEST_WAIT {
                        return Err(Failure::Fatal(format!(
                            "{} asks to wait {} s: run this again later",
                            provider.name,
                            wait.as_secs()
                        )));
                    }
                    std::thread::sleep(wait);
                    retries += 1;
                }
                _ => {
                    return Err(Failure::Other(format!(
                        "{} answered {status}: {said}",
                        provider.name
                    )));
                }
            }
        }
    }
}

/// The status, the wait that is asked for, and the body.
pub(super) fn read(response: Response) -> reqwest::Result<(u16, Option<Duration>, String)> {
    let header = |name: &str| response.headers().get(name)?.to_str().ok();
    let seconds = |text: &str, scale: f64| {
        Duration::try_from_secs_f64(text.parse::<f64>().ok()? * scale).ok()
    };
    let until = |text: &str| {
        Some(
            httpdate::parse_http_date(text)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    };
    let wait = header("retry-after-ms")
        .and_then(|it| seconds(it, 0.001))
        .or_else(|| header("retry-after").and_then(|it| seconds(it, 1.0).or_else(|| until(it))));
    let (status, mut bytes) = (response.status().as_u16(), Vec::new());
    let is_whole = std::io::Read::read_to_end(
        &mut std::io::Read::take(response, MOST_REPLY_BYTES),
        &mut bytes,
    )
    .is_ok();
    Ok(if is_whole {
        (status, wait, String::from_utf8_lossy(&bytes).into_owned())
    } else {
        (503, wait, "the connection broke off".to_owned())
    })
}
