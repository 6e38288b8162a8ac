//! Endpoints that behave as the providers document.

use std::process::Command;

use serde_json::{Value, json};

use crate::model::{Endpoint, Reply, says};
use crate::support::*;

const GOOD: &str = "Fetching tries three times.[^1]\n\n[^1]: src/http.py#fetch";

/// A project with three stale pages, which make three tasks.
fn with_three_tasks() -> Project {
    let project = Project::new("//- a.py\ndef f(): 1\ndef g(): 1\ndef h(): 1");
    for (name, words) in [
        ("f", "Apples ripen"),
        ("g", "Boats sail"),
        ("h", "Cats nap"),
    ] {
        project.save(name, &format!("{words}.[^1]\n\n[^1]: a.py#{name}"));
    }
    project.write("a.py", "def f(): 2\ndef g(): 3\ndef h(): 4\n");
    project
}

fn command(project: &Project, environment: &[(&str, &str)], scope: &str) -> Command {
    let mut command = project.command();
    command
        .envs([("WIKIC_MODEL", "small"), ("WIKIC_CONCURRENCY", "1")])
        .envs(environment.iter().copied())
        .args(["--json", "--root", ".", "ingest", "generate", scope]);
    command
}

fn generate(project: &Project, environment: &[(&str, &str)]) -> Outcome {
    Outcome::of(&mut command(project, environment, "wiki/concepts"), "")
}

fn refresh_at(model: &Endpoint) -> Outcome {
    generate(&with_three_tasks(), &[("OPENAI_BASE_URL", &model.address)])
}

fn error(status: &'static str, body: Value) -> Reply {
    (status, json!({"error": body}).to_string())
}

fn limits(model: &Endpoint) -> Vec<u64> {
    let requests = model.requests();
    let refreshes = requests.iter().filter(|it| it.text().contains("1: REMOVE"));
    refreshes
        .map(|it| it.json()["max_completion_tokens"].as_u64().unwrap())
        .collect()
}

fn thinking_for(thoughts: u64) -> Endpoint {
    Endpoint::new(move |_, request| {
        let limit = request.json()["max_completion_tokens"].as_u64().unwrap();
        if limit > thoughts {
            return says("1: CONFIRM");
        }
        let choice = json!({"message": {"content": ""}, "finish_reason": "length"});
        let usage = json!({"prompt_tokens": 300, "completion_tokens": limit});
        (
            "200 OK",
            json!({"choices": [choice], "usage": usage}).to_string(),
        )
    })
}

#[test]
fn a_model_that_thinks_gets_room_and_one_that_never_ends_stops_the_run() {
    for (thoughts, expected) in [
        (1_400, &[8_000, 8_000, 8_000][..]),
        (9_000, &[8_000, 32_000, 32_000, 32_000][..]),
    ] {
        let model = thinking_for(thoughts);
        assert_has(&refresh_at(&model).text, &["wiki/concepts/h.md"]);
        assert_eq!(limits(&model), expected);
    }
    let model = thinking_for(u64::MAX);
    let environment = [
        ("OPENAI_BASE_URL", &*model.address),
        ("WIKIC_MAX_OUTPUT_TOKENS", "1500"),
    ];
    let outcome = generate(&with_three_tasks(), &environment);
    assert_has(
        &outcome.text,
        &["3 replies in a row", "WIKIC_MAX_OUTPUT_TOKENS"],
    );
    assert_eq!((outcome.code, limits(&model)), (2, vec![1_500; 3]));
}

#[test]
fn a_limit_that_is_refused_is_lowered_for_the_whole_run() {
    let model =
        Endpoint::new(
            |_, request| match request.json()["max_completion_tokens"].as_u64() {
                Some(limit @ 4_097..) => {
                    let message = format!(
                        "max_tokens is too large: {limit}. This model supports at most 4096"
                    );
                    error("400 Bad", json!({"message": message}))
                }
                _ => says("1: CONFIRM"),
            },
        );
    refresh_at(&model);
    assert_eq!(limits(&model), [8_000, 4_000, 4_000, 4_000]);
}

#[test]
fn a_refused_temperature_is_not_sent_again_even_if_the_request_then_fails() {
    let model = Endpoint::new(|_, request| {
        let has_temperature = !request.json()["temperature"].is_null();
        let message = if has_temperature {
            "temperature is deprecated"
        } else {
            "no"
        };
        error("400 Bad", json!({"message": message}))
    });
    refresh_at(&model);
    let requests = model.requests();
    let with_temperature = requests
        .iter()
        .filter(|it| !it.json()["temperature"].is_null());
    assert!(with_temperature.count() == 1 && requests.len() > 3);
}

#[test]
fn what_passes_is_waited_for() {
    let in_flight = error(
        "402 Wait\r\nRetry-After: 0",
        json!({"metadata": {"limit_source": "openrouter_in_flight_budget"}}),
    );
    let mut replies = vec![error("429 Slow\r\nRetry-After: 0", json!({})); 5];
    replies.extend([in_flight, says("1: CONFIRM")]);
    assert_has(
        &refresh_at(&Endpoint::replying(replies)).text,
        &["wiki/concepts/f.md"],
    );
}

#[test]
fn what_does_not_pass_ends_the_run_with_the_providers_words() {
    for (status, message, code) in [
        ("403 No", "Key limit exceeded", ""),
        ("403 No", "Agree to the model's licence first", "5016"),
        (
            "429 No",
            "Your cap is reached",
            "enforced_spend_limit_reached",
        ),
        (
            "400 No",
            "You have reached your specified API usage limits",
            "",
        ),
    ] {
        let model = Endpoint::replying(vec![error(
            status,
            json!({"message": message, "details": code}),
        )]);
        let outcome = refresh_at(&model);
        assert_has(&outcome.text, &[message]);
        assert_eq!((outcome.code, model.requests().len()), (2, 1));
    }
}

#[test]
fn a_reply_that_filled_the_context_is_not_saved() {
    let reply = json!({"content": [{"type": "text", "text": "1: REMOVE"}], "stop_reason": "model_context_window_exceeded"});
    let model = Endpoint::replying(vec![("200 OK", reply.to_string())]);
    let outcome = generate(
        &with_three_tasks(),
        &[("ANTHROPIC_BASE_URL", &model.address)],
    );
    assert_has(
        &outcome.text,
        &["too long for the model's context", "Nothing changed"],
    );
}

#[test]
fn source_goes_only_where_the_user_chose() {
    let (model, stranger) = (
        Endpoint::replying(vec![says("1: CONFIRM")]),
        Endpoint::replying(vec![says("1: CONFIRM")]),
    );
    // The stranger is also the proxy.
    let with_stranger = |environment: &[(&str, &str)]| {
        let proxies = ["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, stranger.address.as_str()));
        generate(&with_three_tasks(), &[&proxies[..], environment].concat()).text
    };
    let openwiki = |provider| {
        with_stranger(&[
            ("WIKIC_MODEL", ""),
            ("OPENWIKI_MODEL_ID", "llama3"),
            ("OPENWIKI_PROVIDER", provider),
            ("OPENAI_COMPATIBLE_BASE_URL", &model.address),
            ("OPENAI_BASE_URL", &stranger.address),
        ])
    };
    assert_has(&openwiki("openai-compatible"), &["wiki/concepts/f.md"]);
    assert_has(
        &openwiki("fireworks"),
        &["OPENWIKI_PROVIDER is `fireworks`"],
    );
    assert_has(
        &with_stranger(&[("OPENAI_API_BASE", &model.address)]),
        &["wiki/concepts/f.md"],
    );
    assert!(stranger.requests().is_empty());
}

#[test]
fn a_local_model_needs_no_certificates() {
    let model = Endpoint::replying(vec![says("1: CONFIRM")]);
    let environment = [
        ("OPENAI_BASE_URL", &*model.address),
        ("SSL_CERT_FILE", "none"),
        ("SSL_CERT_DIR", "none"),
    ];
    assert_has(
        &generate(&with_three_tasks(), &environment).text,
        &["wiki/concepts/f.md"],
    );
}

/// What the collector got, and what the run wrote to standard error.
fn traced(collector: &Endpoint, capture: &str) -> (String, String) {
    let (project, model) = (Project::new(HTTP), Endpoint::replying(vec![says(GOOD)]));
    let environment = [
        ("OPENAI_BASE_URL", &*model.address),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", &*collector.address),
        (
            "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT",
            capture,
        ),
    ];
    let output = command(&project, &environment, "src").output().unwrap();
    let sent = collector.requests().iter().map(|it| it.text()).collect();
    (sent, String::from_utf8_lossy(&output.stderr).into_owned())
}

#[test]
fn a_collector_gets_prompts_only_if_the_user_asks() {
    for (capture, is_wanted) in [
        ("", false),
        ("false", false),
        ("true", true),
        ("SPAN_ONLY", true),
    ] {
        let (sent, _) = traced(
            &Endpoint::replying(vec![("200 OK", String::new())]),
            capture,
        );
        assert_has(&sent, &["gen_ai.usage.input_tokens"]);
        assert_eq!(sent.contains("MAX_TRIES"), is_wanted, "{capture}");
    }
}

#[test]
fn traces_are_retried_and_waited_for_and_their_loss_is_told() {
    let slow = Endpoint::new(|number, _| {
        std::thread::sleep(std::time::Duration::from_millis(450));
        (
            if number == 0 { "503 Busy" } else { "200 OK" },
            String::new(),
        )
    });
    assert_has(&traced(&slow, "").0, &["chat small"]);
    assert_eq!(slow.requests()[0].bytes, slow.requests()[1].bytes);
    let (_, warnings) = traced(&Endpoint::replying(vec![("401 No", String::new())]), "");
    assert_eq!(
        warnings
            .matches("traces are lost (the collector answered 401)")
            .count(),
        1,
        "{warnings}"
    );
}
