//! An HTTP response, read whole.

use std::io::Read;
use std::time::{Duration, SystemTime};

use reqwest::blocking::RequestBuilder;
use reqwest::header::HeaderMap;

const MAX_BODY_BYTES: u64 = 16 << 20;
/// A broken connection is given this status, so that it is retried like a gateway's failure.
const UNAVAILABLE: u16 = 502;

pub struct Response {
    pub status: u16,
    /// How long the server asks us to wait before trying again.
    pub retry_after: Option<Duration>,
    pub body: String,
}

impl Response {
    pub fn fetch(request: RequestBuilder) -> reqwest::Result<Self> {
        let response = request.send()?;
        let status = response.status().as_u16();
        let retry_after = retry_after(response.headers());
        let mut bytes = Vec::new();
        Ok(
            match response.take(MAX_BODY_BYTES).read_to_end(&mut bytes) {
                Ok(_) => Self {
                    status,
                    retry_after,
                    body: String::from_utf8_lossy(&bytes).into_owned(),
                },
                Err(_) => Self {
                    retry_after,
                    ..Self::unavailable("the connection broke off".to_owned())
                },
            },
        )
    }

    /// Stands in for a response that never came.
    pub fn unavailable(reason: String) -> Self {
        Self {
            status: UNAVAILABLE,
            retry_after: None,
            body: reason,
        }
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    if let Some(milliseconds) = header("retry-after-ms")
        && let Some(wait) = parse_duration(milliseconds, 0.001)
    {
        return Some(wait);
    }
    // The standard header is either a number of seconds or a date.
    let value = header("retry-after")?;
    if let Some(wait) = parse_duration(value, 1.0) {
        return Some(wait);
    }
    let date = httpdate::parse_http_date(value).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}

fn parse_duration(number: &str, seconds_per_unit: f64) -> Option<Duration> {
    let number: f64 = number.parse().ok()?;
    Duration::try_from_secs_f64(number * seconds_per_unit).ok()
}
