//! Recordings to subtitles, through an OpenAI-compatible endpoint.

use anyhow::{Context, Result, ensure};
use reqwest::blocking::multipart::{Form, Part};
use serde_json::Value;

use super::{Client, client};

/// WebVTT, with a cue for each segment.
pub fn subtitles(client: &Client, name: &str, bytes: Vec<u8>) -> Result<String> {
    let send = |format: &'static str| {
        let form = Form::new()
            .text("model", client.model.name.clone())
            .text("response_format", format)
            .part(
                "file",
                Part::bytes(bytes.clone()).file_name(name.to_owned()),
            );
        client
            .post("/audio/transcriptions")
            .multipart(form)
            .send()
            .and_then(client::read)
            .map_err(reqwest::Error::without_url)
            .context("cannot reach the endpoint: check OPENAI_BASE_URL")
    };
    let mut reply = send("verbose_json")?;
    // Some models give no times.
    if reply.0 == 400 && reply.2.contains("response_format") {
        reply = send("json")?;
    }
    ensure!(
        reply.0 == 200,
        "the endpoint answered {} ({}): check OPENAI_API_KEY and WIKIC_TRANSCRIBE_MODEL",
        reply.0,
        client.quoted(&reply.2)
    );
    let whole: Value = serde_json::from_str(&reply.2)
        .with_context(|| format!("the reply cannot be read: {}", client.quoted(&reply.2)))?;
    let time = |seconds: &Value| {
        let all = (seconds.as_f64().unwrap_or(0.0) * 1_000.0) as u64;
        format!(
            "{:02}:{:02}:{:02}.{:03}",
            all / 3_600_000,
            all / 60_000 % 60,
            all / 1_000 % 60,
            all % 1_000
        )
    };
    let cue = |it: &Value| {
        Some(crate::base::text::one_line(it["text"].as_str()?))
            .filter(|words| !words.is_empty())
            .map(|words| {
                format!(
                    "\n{} --> {}\n{words}\n",
                    time(&it["start"]),
                    time(&it["end"])
                )
            })
    };
    let cues: String = whole["segments"]
        .as_array()
        .filter(|it| !it.is_empty())
        .map_or(std::slice::from_ref(&whole), Vec::as_slice)
        .iter()
        .filter_map(cue)
        .collect();
    ensure!(!cues.is_empty(), "the transcript is empty");
    Ok(format!("WEBVTT\n{}", crate::base::secrets::mask(&cues)))
}
