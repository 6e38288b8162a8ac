//! Turns a recording into subtitles, through an OpenAI-compatible endpoint.

use anyhow::{Context, Result, ensure};
use reqwest::blocking::multipart::{Form, Part};
use serde_json::Value;

use super::Client;
use super::response::Response;
use crate::base::secrets;
use crate::base::text::one_line;

/// WebVTT, with a cue for each segment.
pub fn subtitles(client: &Client, file_name: &str, audio: Vec<u8>) -> Result<String> {
    let mut response = upload(client, file_name, audio.clone(), "verbose_json")?;
    // Some models cannot give times, and so refuse the verbose format.
    if response.status == 400 && response.body.contains("response_format") {
        response = upload(client, file_name, audio, "json")?;
    }
    let Response { status, body, .. } = response;
    ensure!(
        status == 200,
        "the endpoint answered {status} ({}): check OPENAI_API_KEY and WIKIC_TRANSCRIBE_MODEL",
        client.redact(&body)
    );

    let transcript: Value = serde_json::from_str(&body)
        .with_context(|| format!("the reply cannot be read: {}", client.redact(&body)))?;
    let cues: String = match transcript["segments"].as_array() {
        Some(segments) if !segments.is_empty() => segments.iter().map(cue).collect(),
        _ => cue(&transcript),
    };
    ensure!(!cues.is_empty(), "the transcript is empty");
    Ok(format!("WEBVTT\n{}", secrets::mask(&cues)))
}

fn upload(
    client: &Client,
    file_name: &str,
    audio: Vec<u8>,
    response_format: &'static str,
) -> Result<Response> {
    let form = Form::new()
        .text("model", client.model.name.clone())
        .text("response_format", response_format)
        .part("file", Part::bytes(audio).file_name(file_name.to_owned()));
    Response::fetch(client.post("/audio/transcriptions").multipart(form))
        .map_err(reqwest::Error::without_url)
        .context("cannot reach the endpoint: check OPENAI_BASE_URL")
}

/// Empty if the segment has no words.
fn cue(segment: &Value) -> String {
    let words = one_line(segment["text"].as_str().unwrap_or_default());
    if words.is_empty() {
        return String::new();
    }
    let start = timestamp(&segment["start"]);
    let end = timestamp(&segment["end"]);
    format!("\n{start} --> {end}\n{words}\n")
}

/// 75.5 becomes `00:01:15.500`.
fn timestamp(seconds: &Value) -> String {
    let milliseconds = (seconds.as_f64().unwrap_or(0.0) * 1_000.0) as u64;
    format!(
        "{:02}:{:02}:{:02}.{:03}",
        milliseconds / 3_600_000,
        milliseconds / 60_000 % 60,
        milliseconds / 1_000 % 60,
        milliseconds % 1_000
    )
}
