//! One run of a model: its allowance of tokens and time, and its trace.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::base::{secrets, tokens};
use crate::llm::{Client, Failure, Message, Model};
use crate::ops::{Call, Caller};
use crate::snapshot::Workspace;
use crate::trace::{Span, Tracer};

pub const DEFAULT_TOKENS: usize = 200_000;
const OUTPUT_TOKENS: usize = 1_200;
const CHAT_PATIENCE: Duration = Duration::from_secs(40);

#[derive(Debug, thiserror::Error)]
#[error("the limit of {0} tokens is reached")]
pub struct OutOfTokens(pub usize);

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub requests: usize,
    pub tokens_in: usize,
    pub tokens_out: usize,
    /// For the requests that are under way.
    reserved: usize,
}

pub struct Run<'a> {
    pub workspace: &'a Workspace,
    pub call: &'a Call<'a>,
    pub client: Client,
    pub tracer: Tracer,
    most_tokens: usize,
    usage: Mutex<Usage>,
    settled: Condvar,
}

pub fn output_tokens() -> usize {
    std::env::var("WIKIC_MAX_OUTPUT_TOKENS")
        .ok()
        .and_then(|it| it.parse().ok())
        .unwrap_or(OUTPUT_TOKENS)
}

pub fn deadline(call: &Call) -> Option<Instant> {
    (call.caller == Caller::Chat).then(|| Instant::now() + CHAT_PATIENCE)
}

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

impl<'a> Run<'a> {
    pub fn new(
        workspace: &'a Workspace,
        call: &'a Call<'a>,
        most_tokens: Option<usize>,
        deadline: Option<Instant>,
    ) -> Result<Self> {
        let client = Client::new(Model::required(call.model)?, deadline)?;
        Ok(Self {
            workspace,
            call,
            client,
            tracer: Tracer::from_environment(),
            most_tokens: most_tokens.unwrap_or(DEFAULT_TOKENS),
            usage: Mutex::default(),
            settled: Condvar::new(),
        })
    }

    pub fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The most that a request could use is set aside before it is sent, so the cap holds whatever it does use.
    pub fn complete(&self, parent: &Span, messages: &[Message]) -> Result<String> {
        // Other tokenizers than ours count up to a third more.
        let most = messages
            .iter()
            .map(|it| tokens::estimate(&it.text) * 4 / 3 + 10)
            .sum::<usize>()
            + output_tokens();
        let fits = |it: &Usage, more: usize| {
            it.tokens_in + it.tokens_out + it.reserved + more <= self.most_tokens
        };
        let mut usage = self
            .settled
            .wait_while(self.usage(), |it| it.reserved > 0 && !fits(it, most))
            .unwrap_or_else(PoisonError::into_inner);
        anyhow::ensure!(fits(&usage, most), OutOfTokens(self.most_tokens));
        usage.reserved += most;
        drop(usage);
        let (mut span, model) = (
            parent.child(&format!("chat {}", self.client.model.name), "llm"),
            &self.client.model,
        );
        [
            ("gen_ai.operation.name", "chat"),
            ("gen_ai.system", model.provider()),
            ("gen_ai.request.model", &model.name),
        ]
        .into_iter()
        .for_each(|(key, value)| span.text(key, value));
        for (index, message) in messages.iter().enumerate() {
            span.text(&format!("gen_ai.prompt.{index}.role"), message.role);
            span.text(&format!("gen_ai.prompt.{index}.content"), &message.text);
        }
        let outcome = self.client.complete(messages, output_tokens(), |reply| {
            let mut usage = self.usage();
            *usage = Usage {
                requests: usage.requests + 1,
                tokens_in: usage.tokens_in + reply.tokens_in,
                tokens_out: usage.tokens_out + reply.tokens_out,
                ..*usage
            };
            fits(&usage, 0)
        });
        self.usage().reserved -= most;
        self.settled.notify_all();
        let reply = outcome.inspect_err(|failure| span.fail(&failure.to_string()))?;
        span.text("gen_ai.completion.0.role", "assistant");
        span.text("gen_ai.completion.0.content", &reply.text);
        span.number("gen_ai.usage.input_tokens", reply.tokens_in);
        span.number("gen_ai.usage.output_tokens", reply.tokens_out);
        Ok(secrets::mask(&reply.text).into_owned())
    }

    pub fn spent(&self) -> String {
        let usage = *self.usage();
        format!(
            "{} used {} tokens in and {} out, in {}.",
            self.client.model,
            usage.tokens_in,
            usage.tokens_out,
            crate::base::text::count(usage.requests, "request")
        )
    }
}
