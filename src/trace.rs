//! Spans, sent as OTLP over HTTP to LangSmith or any OpenTelemetry collector. Off unless the environment asks.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue, any_value};
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::{
    self as otlp, ResourceSpans, ScopeSpans, Status, status::StatusCode,
};
use prost::Message;

use crate::base::{Digest, secrets};

/// At its end, a run waits this long for a collector that has answered, and this long for one that has not.
const LAST_WAITS: [Duration; 2] = [Duration::from_secs(3), Duration::from_millis(400)];
const MOST_QUEUED: usize = 4_096;

pub struct Tracer {
    queue: Option<SyncSender<otlp::Span>>,
    ended: Mutex<Receiver<()>>,
    has_answered: Arc<AtomicBool>,
    trace: Digest,
    count: AtomicU64,
}

/// It ends when it is dropped.
pub struct Span<'a> {
    tracer: &'a Tracer,
    data: otlp::Span,
}

struct Collector {
    address: String,
    headers: Vec<(String, String)>,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|it| !it.is_empty())
}

fn langsmith(name: &str) -> Option<String> {
    variable(&format!("LANGSMITH_{name}")).or_else(|| variable(&format!("LANGCHAIN_{name}")))
}

fn is_on(value: Option<String>) -> bool {
    value.is_some_and(|it| it.eq_ignore_ascii_case("true") || it == "1")
}

fn collectors() -> Vec<Collector> {
    let smith =
        is_on(langsmith("TRACING_V2").or_else(|| langsmith("TRACING"))).then(|| Collector {
            address: format!(
                "{}/otel/v1/traces",
                langsmith("ENDPOINT")
                    .as_deref()
                    .unwrap_or("https://api.smith.langchain.com")
                    .trim_end_matches('/')
            ),
            headers: [
                ("x-api-key", langsmith("API_KEY")),
                ("Langsmith-Project", langsmith("PROJECT")),
            ]
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value?)))
            .collect(),
        });
    let address = variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT").or_else(|| {
        Some(format!(
            "{}/v1/traces",
            variable("OTEL_EXPORTER_OTLP_ENDPOINT")?.trim_end_matches('/')
        ))
    });
    let standard = address
        .filter(|_| {
            !is_on(variable("OTEL_SDK_DISABLED"))
                && variable("OTEL_TRACES_EXPORTER").as_deref() != Some("none")
        })
        .map(|address| {
            let listed = variable("OTEL_EXPORTER_OTLP_TRACES_HEADERS")
                .or_else(|| variable("OTEL_EXPORTER_OTLP_HEADERS"))
                .unwrap_or_default();
            let decoded = |text: &str| {
                percent_encoding::percent_decode_str(text.trim())
                    .decode_utf8_lossy()
                    .into_owned()
            };
            Collector {
                address,
                headers: listed
                    .split(',')
                    .filter_map(|it| it.split_once('='))
                    .map(|(name, value)| (decoded(name), decoded(value)))
                    .collect(),
            }
        });
    smith.into_iter().chain(standard).collect()
}

fn attribute(key: &str, value: any_value::Value) -> KeyValue {
    KeyValue {
        key: key.to_owned(),
        value: Some(AnyValue { value: Some(value) }),
        ..KeyValue::default()
    }
}

fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |it| it.as_nanos() as u64)
}

fn export(
    collectors: &[Collector],
    queue: &Receiver<otlp::Span>,
    has_answered: &AtomicBool,
) -> Option<()> {
    let client = crate::http::client()
        .timeout(Duration::from_secs(5))
        .redirect(reqwest::redirect::Policy::none())
        .build()
        .ok()?;
    let service = any_value::Value::StringValue(
        variable("OTEL_SERVICE_NAME").unwrap_or_else(|| "wikic".into()),
    );
    let resource = Some(Resource {
        attributes: vec![attribute("service.name", service)],
        ..Resource::default()
    });
    loop {
        let spans = [queue.recv().ok()?]
            .into_iter()
            .chain(queue.try_iter().take(200))
            .collect();
        let scope_spans = vec![ScopeSpans {
            spans,
            ..ScopeSpans::default()
        }];
        let body = ExportTraceServiceRequest {
            resource_spans: vec![ResourceSpans {
                resource: resource.clone(),
                scope_spans,
                ..ResourceSpans::default()
            }],
        }
        .encode_to_vec();
        for collector in collectors {
            let request = collector
                .headers
                .iter()
                .fold(client.post(&collector.address), |request, (name, value)| {
                    request.header(name, value)
                });
            has_answered.fetch_or(
                request
                    .header("content-type", "application/x-protobuf")
                    .body(body.clone())
                    .send()
                    .is_ok(),
                Ordering::Relaxed,
            );
        }
    }
}

impl Tracer {
    pub fn from_environment() -> Self {
        let (collectors, has_answered) = (collectors(), Arc::new(AtomicBool::new(false)));
        let ((sender, queue), (alive, ended), answered) = (
            mpsc::sync_channel(MOST_QUEUED),
            mpsc::channel(),
            has_answered.clone(),
        );
        let is_started = !collectors.is_empty()
            && std::thread::Builder::new()
                .spawn(move || (export(&collectors, &queue, &answered), alive.send(())))
                .is_ok();
        Self {
            queue: is_started.then_some(sender),
            ended: Mutex::new(ended),
            has_answered,
            trace: Digest::of(format!("{} {}", now(), std::process::id())),
            count: AtomicU64::new(0),
        }
    }

    /// `kind` is LangSmith's: `chain`, `llm`, `retriever` or `tool`.
    pub fn span(&self, name: &str, kind: &str) -> Span<'_> {
        let id = Digest::of_parts([
            self.trace.as_ref(),
            &self.count.fetch_add(1, Ordering::Relaxed).to_le_bytes(),
        ]);
        let data = otlp::Span {
            trace_id: self.trace.0.to_vec(),
            span_id: id.0[..8].to_vec(),
            name: secrets::mask(name).into_owned(),
            kind: 1,
            start_time_unix_nano: now(),
            ..otlp::Span::default()
        };
        let mut span = Span { tracer: self, data };
        span.text("langsmith.span.kind", kind);
        span
    }
}

impl Drop for Tracer {
    fn drop(&mut self) {
        if let (Some(_), Ok(ended)) = (self.queue.take().map(drop), self.ended.get_mut())
            && ended.recv_timeout(LAST_WAITS[1]).is_err()
            && self.has_answered.load(Ordering::Relaxed)
        {
            let _ = ended.recv_timeout(LAST_WAITS[0]);
        }
    }
}

impl<'a> Span<'a> {
    pub fn child(&self, name: &str, kind: &str) -> Span<'a> {
        let mut child = self.tracer.span(name, kind);
        child.data.parent_span_id.clone_from(&self.data.span_id);
        child
    }

    pub fn text(&mut self, key: &str, value: &str) {
        let is_hidden = || {
            (key.starts_with("gen_ai.prompt") && is_on(langsmith("HIDE_INPUTS")))
                || (key.starts_with("gen_ai.completion") && is_on(langsmith("HIDE_OUTPUTS")))
        };
        if self.tracer.queue.is_some() && !is_hidden() {
            self.data.attributes.push(attribute(
                key,
                any_value::Value::StringValue(secrets::mask(value).into_owned()),
            ));
        }
    }

    pub fn number(&mut self, key: &str, value: usize) {
        self.data
            .attributes
            .push(attribute(key, any_value::Value::IntValue(value as i64)));
    }

    pub fn fail(&mut self, why: &str) {
        self.data.status = Some(Status {
            message: secrets::mask(why).into_owned(),
            code: StatusCode::Error as i32,
        });
    }
}

impl Drop for Span<'_> {
    fn drop(&mut self) {
        self.data.end_time_unix_nano = now();
        self.tracer
            .queue
            .iter()
            .for_each(|queue| _ = queue.try_send(std::mem::take(&mut self.data)));
    }
}
