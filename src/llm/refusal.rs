//! What a provider's error means. The same status has other meanings at other providers, so its text counts too.

use super::Failure;
use super::provider::Provider;
use super::response::Response;
use crate::base::text::count_whole;

/// A smaller limit on a reply would leave no room for a page.
pub const MIN_OUTPUT_TOKENS: usize = 1_000;

/// How providers say that a prompt does not fit the model's context.
const TOO_LONG: &[&str] = &[
    "exceed_context_size",
    "context_length",
    "context length",
    "context size",
    "context window",
    "prompt is too long",
    "input is too large",
];
/// And that no more will be served until someone pays, or raises a limit.
const SPENT: &[&str] = &[
    "insufficient_quota",
    "credit balance",
    "spend_limit",
    "api usage limit",
    "key limit exceeded",
];
/// The error code with which Cloudflare says that the daily allowance is used up.
const CLOUDFLARE_QUOTA_CODE: &str = "3036";

#[derive(Clone, Copy, PartialEq)]
pub enum Refusal {
    Key,
    Forbidden,
    Spent,
    NotFound,
    TooLong,
    /// It will pass, and until then every request would fare the same.
    Busy,
    /// It may pass, or may come from this request.
    Fault,
    BadRequest,
}

impl Refusal {
    pub fn of(response: &Response) -> Self {
        let body = response.body.to_lowercase();
        let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
        match response.status {
            401 | 403 if mentions(&["moderat", "flagged"]) => Self::BadRequest,
            _ if mentions(SPENT) => Self::Spent,
            401 => Self::Key,
            403 => Self::Forbidden,
            // OpenRouter holds credit for the requests under way, and frees it as they end.
            402 if response.retry_after.is_some() || mentions(&["in_flight"]) => Self::Busy,
            402 => Self::Spent,
            429 if count_whole(&body, CLOUDFLARE_QUOTA_CODE) > 0 => Self::Spent,
            300..=399 | 404 => Self::NotFound,
            status if status == 413 || mentions(TOO_LONG) => Self::TooLong,
            429 | 503 | 529 => Self::Busy,
            408 | 409 | 500.. => Self::Fault,
            _ => Self::BadRequest,
        }
    }

    pub fn may_be_about_the_request(self) -> bool {
        matches!(self, Self::TooLong | Self::Fault | Self::BadRequest)
    }

    /// `explanation` is the provider's own.
    pub fn failure(self, provider: &Provider, status: u16, explanation: &str) -> Failure {
        let name = provider.name;
        let key_variable = provider.key_variable.unwrap_or(provider.address_variable);
        Failure::Fatal(match self {
            Self::Key => {
                format!("{name} refused the key ({status}: {explanation}): check {key_variable}")
            }
            Self::Forbidden => format!(
                "{name} forbids this ({status}: {explanation}): check what {key_variable} may do, and the model's terms"
            ),
            Self::Spent => format!(
                "the quota or credit at {name} is used up ({explanation}): add to it, or try later"
            ),
            Self::NotFound => format!(
                "{name} answered {status} ({explanation}): check the model's name and {}",
                provider.address_variable
            ),
            Self::Busy => format!(
                "{name} stays too busy ({status}: {explanation}): try later, or lower WIKIC_CONCURRENCY"
            ),
            Self::TooLong => return Failure::TooLong,
            Self::Fault | Self::BadRequest => {
                return Failure::Other(format!("{name} answered {status}: {explanation}"));
            }
        })
    }
}

/// The limit to try next, if the request's is more than the model, its context or the user's credit
/// allows. Each provider words that differently, but all quote the number.
pub fn smaller_limit(response: &Response, limit: usize) -> Option<usize> {
    let is_about_limit = matches!(response.status, 400 | 402 | 413 | 422)
        && Refusal::of(response) != Refusal::Busy
        && count_whole(&response.body, &limit.to_string()) > 0;
    Some(limit / 2).filter(|&half| is_about_limit && half >= MIN_OUTPUT_TOKENS)
}
