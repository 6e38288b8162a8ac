//! One run of a model: its limits on tokens and time, and its trace.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::base::text::count;
use crate::base::{lock, secrets, tokens};
use crate::llm::trace::{Span, Tracer};
use crate::llm::{Client, Failure, MIN_OUTPUT_TOKENS, Message, Model};
use crate::ops::{Call, Caller};
use crate::snapshot::{Snapshot, Workspace};

pub const DEFAULT_TOKEN_LIMIT: usize = 1_000_000;
/// Most models think before they answer, and their thoughts count. Only what is used is paid for.
const DEFAULT_OUTPUT_TOKENS: usize = 8_000;
/// The limit for the rest of a run, once thoughts have filled the default.
const RAISED_OUTPUT_TOKENS: usize = 32_000;
/// When so many replies in a row are cut off, the next would be too.
const MAX_CUT_OFF: usize = 3;
const OUTPUT_VARIABLE: &str = "WIKIC_MAX_OUTPUT_TOKENS";
/// A chat client gives up on a tool call that takes much longer.
const CHAT_TIME_LIMIT: Duration = Duration::from_secs(40);

#[derive(Debug, thiserror::Error)]
#[error("the limit of {0} tokens is reached")]
pub struct OutOfTokens(pub usize);

#[derive(Clone, Copy, Default)]
struct Usage {
    requests: usize,
    tokens_in: usize,
    tokens_out: usize,
    /// Tokens set aside for the requests that are under way.
    reserved: usize,
}

impl Usage {
    fn total(&self) -> usize {
        self.tokens_in + self.tokens_out + self.reserved
    }
}

pub struct Run<'a> {
    pub workspace: &'a Workspace,
    pub call: &'a Call<'a>,
    pub client: Client,
    pub tracer: Tracer,
    token_limit: usize,
    output_limit: AtomicUsize,
    cut_off_in_a_row: AtomicUsize,
    usage: Mutex<Usage>,
    /// Signalled when a request ends and gives back the tokens that it reserved.
    released: Condvar,
}

pub fn number_from_environment(variable: &str) -> Option<usize> {
    std::env::var(variable).ok()?.parse().ok()
}

/// The limit on the length of one reply, as a run starts.
pub fn max_output_tokens() -> usize {
    number_from_environment(OUTPUT_VARIABLE).unwrap_or(DEFAULT_OUTPUT_TOKENS)
}

pub fn deadline(call: &Call) -> Option<Instant> {
    if call.caller == Caller::Chat {
        Some(Instant::now() + CHAT_TIME_LIMIT)
    } else {
        None
    }
}

/// A message with its secrets masked.
pub fn message(role: &'static str, text: impl AsRef<str>) -> Message {
    Message {
        role,
        text: secrets::mask(text.as_ref()).into_owned(),
    }
}

/// Whether an error should end the whole run, not only its task.
pub fn ends_run(error: &anyhow::Error) -> bool {
    error.is::<OutOfTokens>()
        || matches!(
            error.downcast_ref(),
            Some(Failure::Fatal(_) | Failure::OutOfTime)
        )
}

/// Other tokenizers count up to a third more than we estimate.
fn most_prompt_tokens(messages: &[Message]) -> usize {
    messages
        .iter()
        .map(|message| tokens::estimate(&message.text) * 4 / 3 + 10)
        .sum()
}

impl<'a> Run<'a> {
    pub fn new(
        workspace: &'a Workspace,
        call: &'a Call<'a>,
        token_limit: Option<usize>,
        deadline: Option<Instant>,
    ) -> Result<Self> {
        let client = Client::new(Model::required(call.model)?, deadline)?;
        Ok(Self {
            workspace,
            call,
            client,
            tracer: Tracer::from_environment(),
            token_limit: token_limit.unwrap_or(DEFAULT_TOKEN_LIMIT),
            output_limit: max_output_tokens().into(),
            cut_off_in_a_row: AtomicUsize::new(0),
            usage: Mutex::default(),
            released: Condvar::new(),
        })
    }

    pub fn with_snapshot<T>(&self, work: impl FnOnce(&Snapshot) -> Result<T>) -> Result<T> {
        self.workspace.with(self.call.progress, work)
    }

    /// The model's reply, with secrets masked. If its thoughts leave no room for an answer, it is
    /// asked again with more, unless the user has set the limit.
    pub fn complete(&self, parent: &Span, messages: &[Message]) -> Result<String> {
        let wanted = self.output_limit.load(Ordering::Relaxed);
        let result = self.request(parent, messages, wanted);
        let Some(&Failure::CutOff {
            limit,
            was_thinking,
        }) = result
            .as_ref()
            .err()
            .and_then(|error| error.downcast_ref::<Failure>())
        else {
            self.cut_off_in_a_row.store(0, Ordering::Relaxed);
            return result;
        };
        let is_ours =
            limit == DEFAULT_OUTPUT_TOKENS && number_from_environment(OUTPUT_VARIABLE).is_none();
        if was_thinking && is_ours && wanted < RAISED_OUTPUT_TOKENS {
            self.output_limit
                .store(RAISED_OUTPUT_TOKENS, Ordering::Relaxed);
            return self.complete(parent, messages);
        }
        let count = self.cut_off_in_a_row.fetch_add(1, Ordering::Relaxed) + 1;
        ensure!(
            !was_thinking || count < MAX_CUT_OFF,
            Failure::Fatal(format!(
                "the model's thoughts filled {count} replies in a row, of {limit} tokens each: \
                 raise {OUTPUT_VARIABLE}, or use another model"
            ))
        );
        result
    }

    /// The request's worst case is reserved before it is sent, so that requests on several threads
    /// cannot together pass the token limit.
    fn request(&self, parent: &Span, messages: &[Message], wanted: usize) -> Result<String> {
        let prompt = most_prompt_tokens(messages);
        let granted = self.reserve(prompt, wanted)?;
        let reserved = prompt + granted;
        let mut span = self.request_span(parent, messages);
        let result = self.client.complete(messages, granted, |completion| {
            let mut usage = self.usage();
            usage.requests += 1;
            usage.tokens_in += completion.tokens_in;
            usage.tokens_out += completion.tokens_out;
            usage.total() <= self.token_limit
        });
        self.release(reserved);

        if granted < wanted && matches!(result, Err(Failure::CutOff { .. })) {
            return Err(OutOfTokens(self.token_limit).into());
        }
        let completion = result.inspect_err(|failure| span.fail(&failure.to_string()))?;
        span.set_text("gen_ai.completion.0.role", "assistant");
        span.set_text("gen_ai.completion.0.content", &completion.text);
        span.set_number("gen_ai.usage.input_tokens", completion.tokens_in);
        span.set_number("gen_ai.usage.output_tokens", completion.tokens_out);
        Ok(secrets::mask(&completion.text).into_owned())
    }

    pub fn usage_summary(&self) -> String {
        let usage = *self.usage();
        format!(
            "{} used {} tokens in and {} out, in {}.",
            self.client.model,
            usage.tokens_in,
            usage.tokens_out,
            count(usage.requests, "request")
        )
    }

    fn usage(&self) -> MutexGuard<'_, Usage> {
        lock(&self.usage)
    }

    /// If there is no room, waits for the requests under way, which may use less than they reserved.
    /// Returns the limit for the reply, which is less than `wanted` near the end of the run's tokens.
    fn reserve(&self, prompt: usize, wanted: usize) -> Result<usize> {
        let room = |usage: &Usage| self.token_limit.saturating_sub(usage.total() + prompt);
        let mut usage = self
            .released
            .wait_while(self.usage(), |usage| {
                usage.reserved > 0 && room(usage) < wanted
            })
            .unwrap_or_else(PoisonError::into_inner);
        let granted = room(&usage).min(wanted);
        ensure!(
            granted >= wanted.min(MIN_OUTPUT_TOKENS),
            OutOfTokens(self.token_limit)
        );
        usage.reserved += prompt + granted;
        Ok(granted)
    }

    fn release(&self, tokens: usize) {
        self.usage().reserved -= tokens;
        self.released.notify_all();
    }

    fn request_span<'s>(&self, parent: &Span<'s>, messages: &[Message]) -> Span<'s> {
        let model = &self.client.model;
        let mut span = parent.child(&format!("chat {}", model.name), "llm");
        span.set_text("gen_ai.operation.name", "chat");
        span.set_text("gen_ai.system", model.provider());
        span.set_text("gen_ai.request.model", &model.name);
        for (index, message) in messages.iter().enumerate() {
            span.set_text(&format!("gen_ai.prompt.{index}.role"), message.role);
            span.set_text(&format!("gen_ai.prompt.{index}.content"), &message.text);
        }
        span
    }
}
