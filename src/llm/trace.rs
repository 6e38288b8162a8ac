//! Spans, sent as OTLP over HTTP to LangSmith or any OpenTelemetry collector. Tracing is off unless
//! the environment names one.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue, any_value::Value};
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::{
    self as otlp, ResourceSpans, ScopeSpans, Status, span::SpanKind, status::StatusCode,
};
use prost::Message;
use reqwest::blocking::Client;

use super::variable;
use crate::base::{Digest, secrets};

/// How long the end of a run waits for its last spans to be sent.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(3);
const RETRY_WAIT: Duration = Duration::from_millis(300);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
/// Further spans are dropped, so a slow collector never holds up the work.
const MAX_QUEUED: usize = 4_096;
const MAX_BATCH: usize = 200;

/// Makes the spans of one trace. Dropping it waits briefly for them to be sent.
pub struct Tracer {
    /// `None` if tracing is off.
    exporter: Option<Exporter>,
    trace_id: Digest,
    span_count: AtomicU64,
}

/// A span ends when it is dropped.
pub struct Span<'a> {
    tracer: &'a Tracer,
    data: otlp::Span,
}

/// The handle of the thread that sends spans.
struct Exporter {
    queue: SyncSender<otlp::Span>,
    /// Gets a message when the thread has sent everything. The mutex only makes it `Sync`.
    finished: Mutex<Receiver<()>>,
}

struct Collector {
    /// The variables to check if it fails. Its address may hold a password.
    settings: &'static str,
    /// Whether it gets prompts and replies, and with them the user's source.
    gets_content: bool,
    url: String,
    headers: Vec<(String, String)>,
}

impl Tracer {
    pub fn from_environment() -> Self {
        let collectors = [Collector::langsmith(), Collector::opentelemetry()];
        Self {
            exporter: Exporter::start(collectors.into_iter().flatten().collect()),
            trace_id: Digest::of(format!("{} {}", unix_nanos(), std::process::id())),
            span_count: AtomicU64::new(0),
        }
    }

    /// `kind` is LangSmith's: `chain`, `llm`, `retriever` or `tool`.
    pub fn span(&self, name: &str, kind: &str) -> Span<'_> {
        let number = self.span_count.fetch_add(1, Ordering::Relaxed);
        let id = Digest::of_parts([self.trace_id.as_ref(), &number.to_le_bytes()]);
        let data = otlp::Span {
            trace_id: self.trace_id.as_ref().to_vec(),
            span_id: id.as_ref()[..8].to_vec(),
            name: secrets::mask(name).into_owned(),
            kind: SpanKind::Internal as i32,
            start_time_unix_nano: unix_nanos(),
            ..otlp::Span::default()
        };
        let mut span = Span { tracer: self, data };
        span.set_text("langsmith.span.kind", kind);
        span
    }
}

impl Drop for Tracer {
    fn drop(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            exporter.flush();
        }
    }
}

impl<'a> Span<'a> {
    pub fn child(&self, name: &str, kind: &str) -> Span<'a> {
        let mut child = self.tracer.span(name, kind);
        child.data.parent_span_id.clone_from(&self.data.span_id);
        child
    }

    pub fn set_text(&mut self, key: &str, value: &str) {
        if self.tracer.exporter.is_none() || is_hidden(key) {
            return;
        }
        let value = Value::StringValue(secrets::mask(value).into_owned());
        self.data.attributes.push(attribute(key, value));
    }

    pub fn set_number(&mut self, key: &str, value: usize) {
        let value = Value::IntValue(value as i64);
        self.data.attributes.push(attribute(key, value));
    }

    pub fn fail(&mut self, reason: &str) {
        self.data.status = Some(Status {
            message: secrets::mask(reason).into_owned(),
            code: StatusCode::Error as i32,
        });
    }
}

impl Drop for Span<'_> {
    fn drop(&mut self) {
        if let Some(exporter) = &self.tracer.exporter {
            self.data.end_time_unix_nano = unix_nanos();
            let _ = exporter.queue.try_send(std::mem::take(&mut self.data));
        }
    }
}

impl Exporter {
    fn start(collectors: Vec<Collector>) -> Option<Self> {
        if collectors.is_empty() {
            return None;
        }
        let (queue, spans) = mpsc::sync_channel(MAX_QUEUED);
        let (report_finished, finished) = mpsc::channel();
        let exporter = Self {
            queue,
            finished: Mutex::new(finished),
        };
        let thread = std::thread::Builder::new().spawn(move || {
            export(&collectors, &spans);
            let _ = report_finished.send(());
        });
        thread.ok()?;
        Some(exporter)
    }

    fn flush(self) {
        // With the queue closed, the thread ends once it has sent what is left.
        drop(self.queue);
        let Ok(finished) = self.finished.into_inner() else {
            return;
        };
        if finished.recv_timeout(FLUSH_TIMEOUT).is_err() {
            let seconds = FLUSH_TIMEOUT.as_secs();
            tracing::warn!(
                "some traces may be lost: their collector did not answer within {seconds} s"
            );
        }
    }
}

/// Sends spans to every collector until the queue is closed. Each collector's first failure is told.
fn export(collectors: &[Collector], queue: &Receiver<otlp::Span>) {
    let service = otel_variable("SERVICE_NAME").unwrap_or_else(|| "wikic".to_owned());
    let clients: Vec<_> = collectors.iter().map(Collector::client).collect();
    let mut has_failed = vec![false; collectors.len()];
    while let Ok(first) = queue.recv() {
        let mut batch = vec![first];
        batch.extend(queue.try_iter().take(MAX_BATCH));
        for (index, collector) in collectors.iter().enumerate() {
            let body = encode(&service, collector.allowed(batch.clone()));
            let sent = match &clients[index] {
                Ok(client) => collector.send(client, &body),
                Err(error) => Err(error.to_string()),
            };
            if let Err(cause) = sent
                && !std::mem::replace(&mut has_failed[index], true)
            {
                tracing::warn!("traces are lost ({cause}): check {}", collector.settings);
            }
        }
    }
}

fn encode(service: &str, spans: Vec<otlp::Span>) -> Vec<u8> {
    let service = Value::StringValue(service.to_owned());
    let resource = Resource {
        attributes: vec![attribute("service.name", service)],
        ..Resource::default()
    };
    let scope = ScopeSpans {
        spans,
        ..ScopeSpans::default()
    };
    let request = ExportTraceServiceRequest {
        resource_spans: vec![ResourceSpans {
            resource: Some(resource),
            scope_spans: vec![scope],
            ..ResourceSpans::default()
        }],
    };
    request.encode_to_vec()
}

impl Collector {
    fn langsmith() -> Option<Self> {
        let tracing = langsmith_variable("TRACING_V2").or_else(|| langsmith_variable("TRACING"));
        if !is_true(tracing) {
            return None;
        }
        let mut headers = Vec::new();
        if let Some(key) = langsmith_variable("API_KEY") {
            headers.push(("x-api-key".to_owned(), key));
        }
        if let Some(project) = langsmith_variable("PROJECT") {
            headers.push(("Langsmith-Project".to_owned(), project));
        }
        if let Some(workspace) = langsmith_variable("WORKSPACE_ID") {
            headers.push(("X-Tenant-Id".to_owned(), workspace));
        }
        let endpoint = langsmith_variable("ENDPOINT")
            .unwrap_or_else(|| "https://api.smith.langchain.com".to_owned());
        let url = format!("{}/otel/v1/traces", endpoint.trim_end_matches('/'));
        Some(Self {
            settings: "LANGSMITH_API_KEY, LANGSMITH_WORKSPACE_ID and LANGSMITH_ENDPOINT",
            gets_content: true,
            url,
            headers,
        })
    }

    /// The collector that OpenTelemetry's standard variables name.
    fn opentelemetry() -> Option<Self> {
        if is_true(otel_variable("SDK_DISABLED"))
            || otel_variable("TRACES_EXPORTER").as_deref() == Some("none")
        {
            return None;
        }
        let url = match otel_variable("EXPORTER_OTLP_TRACES_ENDPOINT") {
            Some(url) => url,
            None => {
                let endpoint = otel_variable("EXPORTER_OTLP_ENDPOINT")?;
                format!("{}/v1/traces", endpoint.trim_end_matches('/'))
            }
        };
        let headers = otel_variable("EXPORTER_OTLP_TRACES_HEADERS")
            .or_else(|| otel_variable("EXPORTER_OTLP_HEADERS"))
            .unwrap_or_default();
        let headers = parse_headers(&headers);
        // The endpoint is often set for a whole machine, so OpenTelemetry makes content a choice of its own.
        let capture = otel_variable("INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT");
        let is_for_spans = |mode: &String| mode.to_lowercase().starts_with("span_");
        Some(Self {
            settings: "OTEL_EXPORTER_OTLP_ENDPOINT and OTEL_EXPORTER_OTLP_HEADERS",
            gets_content: capture.as_ref().is_some_and(is_for_spans) || is_true(capture),
            url,
            headers,
        })
    }

    fn client(&self) -> reqwest::Result<Client> {
        crate::http::client(&self.url)
            .timeout(REQUEST_TIMEOUT)
            .redirect(reqwest::redirect::Policy::none())
            .build()
    }

    fn allowed(&self, mut spans: Vec<otlp::Span>) -> Vec<otlp::Span> {
        if self.gets_content {
            return spans;
        }
        for span in &mut spans {
            span.attributes.retain(|it| !it.key.ends_with(".content"));
            // An error may quote a reply.
            if let Some(status) = &mut span.status {
                status.message.clear();
            }
        }
        spans
    }

    /// Tries again after the statuses that OTLP calls temporary. The error is the cause, in a few words.
    fn send(&self, client: &Client, body: &[u8]) -> Result<(), String> {
        let mut retries_left = 2;
        loop {
            let mut request = client.post(&self.url);
            for (name, value) in &self.headers {
                request = request.header(name, value);
            }
            let response = request
                .header("content-type", "application/x-protobuf")
                .body(body.to_vec())
                .send()
                .map_err(|error| error.without_url().to_string())?;
            match response.status().as_u16() {
                200..300 => return Ok(()),
                429 | 502..=504 if retries_left > 0 => retries_left -= 1,
                status => return Err(format!("the collector answered {status}")),
            }
            std::thread::sleep(RETRY_WAIT);
        }
    }
}

/// Reads a list such as `authorization=Bearer%20abc,tenant=7`.
fn parse_headers(list: &str) -> Vec<(String, String)> {
    let decode = |text: &str| {
        percent_encoding::percent_decode_str(text.trim())
            .decode_utf8_lossy()
            .into_owned()
    };
    list.split(',')
        .filter_map(|header| header.split_once('='))
        .map(|(name, value)| (decode(name), decode(value)))
        .collect()
}

/// Whether the user keeps prompts, or replies, out of traces.
fn is_hidden(key: &str) -> bool {
    (key.starts_with("gen_ai.prompt") && is_true(langsmith_variable("HIDE_INPUTS")))
        || (key.starts_with("gen_ai.completion") && is_true(langsmith_variable("HIDE_OUTPUTS")))
}

/// Claude Code keeps `OTEL_*` from the programs that it starts, so each has a second name that is ours alone.
fn otel_variable(name: &str) -> Option<String> {
    variable(&format!("WIKIC_OTEL_{name}")).or_else(|| variable(&format!("OTEL_{name}")))
}

/// LangSmith also reads each of its variables under the older prefix `LANGCHAIN_`.
fn langsmith_variable(name: &str) -> Option<String> {
    variable(&format!("LANGSMITH_{name}")).or_else(|| variable(&format!("LANGCHAIN_{name}")))
}

fn is_true(value: Option<String>) -> bool {
    value.is_some_and(|value| value.eq_ignore_ascii_case("true") || value == "1")
}

fn attribute(key: &str, value: Value) -> KeyValue {
    KeyValue {
        key: key.to_owned(),
        value: Some(AnyValue { value: Some(value) }),
        ..KeyValue::default()
    }
}

fn unix_nanos() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |elapsed| elapsed.as_nanos() as u64)
}
