//! Sends a request to a model, and decides what each kind of error calls for.

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::Result;
use reqwest::blocking::RequestBuilder;

use super::Model;
use super::refusal::{self, Refusal};
use super::reply::without_thoughts;
use super::response::Response;
use super::wire::{self, Protocol, Quirks};
use crate::base::text::{clip, one_line};
use crate::base::{lock, secrets, tokens};

/// Each wait is twice the last, so a busy provider gets about a minute, over which limits are counted.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const MAX_RETRIES_WHEN_BUSY: u32 = 7;
const MAX_RETRIES_AFTER_FAULT: u32 = 3;
const MAX_RETRY_WAIT: Duration = Duration::from_secs(120);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A model on a laptop may need this long.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(600);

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
    /// Why the model stopped, in the provider's words.
    pub(super) finish_reason: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// No other request would fare better.
    #[error("{0}")]
    Fatal(String),
    #[error("the prompt is too long for the model's context: raise that, or use another model")]
    TooLong,
    #[error(
        "the reply was cut off at the limit of {limit} tokens, in which thoughts count: raise WIKIC_MAX_OUTPUT_TOKENS"
    )]
    CutOff {
        limit: usize,
        /// Most of it went on thoughts. Otherwise the answer itself ran on, and more room would not help.
        was_thinking: bool,
    },
    #[error("the time for this call is up")]
    OutOfTime,
    #[error("{0}")]
    Other(String),
}

pub struct Client {
    pub model: Model,
    http: reqwest::blocking::Client,
    /// What the requests so far have taught.
    quirks: Mutex<Quirks>,
    deadline: Option<Instant>,
}

/// What changes from one try of a request to the next.
struct Attempt {
    quirks: Quirks,
    retries: u32,
    has_renamed_limit: bool,
}

impl Client {
    pub fn new(model: Model, deadline: Option<Instant>) -> Result<Self> {
        // A redirect would carry the key elsewhere.
        let http = crate::http::client(&model.address)
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .build()?;
        let quirks = Mutex::new(Quirks {
            wants_max_tokens: model.wants_max_tokens(),
            ..Quirks::default()
        });
        Ok(Self {
            model,
            http,
            quirks,
            deadline,
        })
    }

    /// Asks the model, trying again where that may help. `record_usage` is called for every reply,
    /// usable or not, and returns whether there are tokens left for another.
    pub fn complete(
        &self,
        messages: &[Message],
        max_tokens: usize,
        mut record_usage: impl FnMut(&Completion) -> bool,
    ) -> Result<Completion, Failure> {
        let mut attempt = Attempt {
            quirks: *self.quirks(),
            retries: 0,
            has_renamed_limit: false,
        };
        loop {
            let max_tokens = max_tokens.min(attempt.quirks.most_output.unwrap_or(usize::MAX));
            let mut response = self.send(messages, max_tokens, &attempt)?;
            let values = wire::json_values(&response.body);
            let error = wire::error(&values);
            // Some providers send status 200 with the real error in the body.
            if response.status == 200
                && let Some(error) = &error
            {
                response.status = error.status;
            }
            let explanation = error.and_then(|error| error.message);
            let explanation = self.redact(explanation.unwrap_or(&response.body));
            if response.status != 200 {
                if self.adopt_quirk(&response, max_tokens, &mut attempt) {
                    // It holds for every request, whether or not this one succeeds.
                    *self.quirks() = attempt.quirks;
                } else {
                    self.wait_to_retry(&response, &explanation, &mut attempt.retries)?;
                }
                continue;
            }

            let mut completion = wire::completion(&values);
            completion.estimate_missing_usage(messages);
            let has_tokens_left = record_usage(&completion);
            completion.text = without_thoughts(&completion.text).to_owned();
            completion.check_finished(max_tokens)?;
            if !completion.text.is_empty() {
                *self.quirks() = attempt.quirks;
                return Ok(completion);
            }
            // Some endpoints send nothing unless they are asked to stream.
            if !has_tokens_left || !self.can_switch_to_streaming(&attempt) {
                let message = format!("the reply was empty: {explanation}");
                return Err(Failure::Other(message));
            }
            attempt.quirks.only_streams = true;
        }
    }

    /// A request to `path` below the model's address, with the key and the time limit set.
    pub(super) fn post(&self, path: &str) -> RequestBuilder {
        let request = self
            .http
            .post(format!("{}{path}", self.model.address))
            .timeout(self.time_left().unwrap_or(REQUEST_TIMEOUT));
        let key = self.model.key.as_deref();
        if self.model.provider.protocol == Protocol::Anthropic {
            return request
                .header("x-api-key", key.unwrap_or_default())
                .header("anthropic-version", "2023-06-01");
        }
        match key {
            Some(key) => request.bearer_auth(key),
            None => request,
        }
    }

    /// Makes a provider's text, which may quote the key, fit for an error message.
    pub(super) fn redact(&self, text: &str) -> String {
        let text = match &self.model.key {
            Some(key) if key.len() > 3 => text.replace(key, "…"),
            _ => text.to_owned(),
        };
        clip(&one_line(&secrets::mask(&text)), 300)
    }

    fn quirks(&self) -> MutexGuard<'_, Quirks> {
        lock(&self.quirks)
    }

    fn time_left(&self) -> Option<Duration> {
        Some(self.deadline?.saturating_duration_since(Instant::now()))
    }

    fn can_switch_to_streaming(&self, attempt: &Attempt) -> bool {
        !attempt.quirks.only_streams && self.model.provider.protocol != Protocol::Ollama
    }

    fn send(
        &self,
        messages: &[Message],
        max_tokens: usize,
        attempt: &Attempt,
    ) -> Result<Response, Failure> {
        let body = wire::request_body(&self.model, messages, max_tokens, attempt.quirks);
        let request = self.post(wire::request_path(&self.model)).json(&body);
        let error = match Response::fetch(request) {
            Ok(response) => return Ok(response),
            Err(error) => error,
        };
        if self.time_left() == Some(Duration::ZERO) {
            return Err(Failure::OutOfTime);
        }
        if error.is_builder() || (error.is_connect() && attempt.retries >= 1) {
            let provider = self.model.provider;
            let mut message = format!(
                "cannot reach {}: check {}",
                provider.name, provider.address_variable
            );
            if let Some(key_variable) = provider.key_variable {
                message += &format!(" and {key_variable}");
            }
            return Err(Failure::Fatal(message));
        }
        Ok(Response::unavailable(error.without_url().to_string()))
    }

    /// Changes the request as the error suggests. Returns whether it suggests anything.
    fn adopt_quirk(&self, response: &Response, max_tokens: usize, attempt: &mut Attempt) -> bool {
        let body = response.body.to_lowercase();
        let rejects =
            |parameter: &str| matches!(response.status, 400 | 422) && body.contains(parameter);
        let mentions_streaming = body.contains("stream") && !body.contains("upstream");

        if rejects("temperature") && !attempt.quirks.refuses_temperature {
            attempt.quirks.refuses_temperature = true;
        } else if let Some(smaller) = refusal::smaller_limit(response, max_tokens) {
            attempt.quirks.most_output = Some(smaller);
        } else if rejects("max_completion_tokens") && !attempt.has_renamed_limit {
            // The error has this name whether it refuses it or asks for it.
            attempt.quirks.wants_max_tokens ^= true;
            attempt.has_renamed_limit = true;
        } else if mentions_streaming
            && Refusal::of(response).may_be_about_the_request()
            && self.can_switch_to_streaming(attempt)
        {
            attempt.quirks.only_streams = true;
        } else {
            return false;
        }
        true
    }

    /// Fails if sending the same again would not help.
    pub(super) fn wait_to_retry(
        &self,
        response: &Response,
        explanation: &str,
        retries: &mut u32,
    ) -> Result<(), Failure> {
        let refusal = Refusal::of(response);
        let max_retries = match refusal {
            Refusal::Busy => MAX_RETRIES_WHEN_BUSY,
            Refusal::Fault => MAX_RETRIES_AFTER_FAULT,
            _ => 0,
        };
        if *retries >= max_retries {
            return Err(refusal.failure(self.model.provider, response.status, explanation));
        }
        let backoff = FIRST_WAIT * 2_u32.pow(*retries);
        *retries += 1;
        self.wait(response.retry_after.unwrap_or(backoff))
    }

    fn wait(&self, duration: Duration) -> Result<(), Failure> {
        if self.time_left().is_some_and(|left| duration > left) {
            return Err(Failure::OutOfTime);
        }
        if duration > MAX_RETRY_WAIT {
            return Err(Failure::Fatal(format!(
                "{} asks to wait {} s: run this again later",
                self.model.provider.name,
                duration.as_secs()
            )));
        }
        std::thread::sleep(duration);
        Ok(())
    }
}

impl Completion {
    /// Not every endpoint reports its token counts.
    fn estimate_missing_usage(&mut self, messages: &[Message]) {
        if self.tokens_in == 0 && !self.text.is_empty() {
            self.tokens_in = wire::prompt_tokens(messages);
            self.tokens_out = tokens::estimate(&self.text);
        }
    }

    /// Fails if the model was stopped before the end of its reply.
    fn check_finished(&self, max_tokens: usize) -> Result<(), Failure> {
        let reason = self.finish_reason.as_str();
        match reason {
            "length" | "max_tokens" => Err(Failure::CutOff {
                limit: max_tokens,
                was_thinking: tokens::estimate(&self.text) < max_tokens / 2,
            }),
            "model_context_window_exceeded" => Err(Failure::TooLong),
            "content_filter" | "refusal" | "error" => Err(Failure::Other(format!(
                "the reply is incomplete ({reason})"
            ))),
            _ => Ok(()),
        }
    }
}
