//! Turns texts into vectors, at an OpenAI-compatible endpoint or at Ollama's.

use std::time::Duration;

use serde_json::{Value, json};

use super::response::Response;
use super::wire::{self, Protocol};
use super::{Client, Failure};

/// One vector for each text. It fails at once, and within `timeout`, since someone waits for it.
pub fn once(client: &Client, texts: &[&str], timeout: Duration) -> Result<Vec<Vec<f32>>, Failure> {
    let response = send(client, texts, Some(timeout))?;
    if response.status != 200 {
        let (name, status) = (client.model.provider.name, response.status);
        let explanation = explanation(client, &response);
        return Err(Failure::Other(format!(
            "{name} answered {status} ({explanation})"
        )));
    }
    vectors(client, &response, texts.len())
}

/// The same for work in the background, which waits for a busy provider. `None` if it refuses these texts.
pub fn patiently(client: &Client, texts: &[&str]) -> Result<Option<Vec<Vec<f32>>>, Failure> {
    let mut retries = 0;
    loop {
        let response = send(client, texts, None)?;
        if response.status == 200 {
            return vectors(client, &response, texts.len()).map(Some);
        }
        match client.wait_to_retry(&response, &explanation(client, &response), &mut retries) {
            Ok(()) => {}
            Err(Failure::TooLong) => return Ok(None),
            Err(Failure::Other(_)) if matches!(response.status, 400 | 422) => return Ok(None),
            Err(failure) => return Err(failure),
        }
    }
}

fn send(client: &Client, texts: &[&str], timeout: Option<Duration>) -> Result<Response, Failure> {
    let provider = client.model.provider;
    let path = match provider.protocol {
        Protocol::Ollama => "/api/embed",
        Protocol::OpenAi | Protocol::Anthropic => "/embeddings",
    };
    let body = json!({"model": client.model.name, "input": texts});
    let mut request = client.post(path).json(&body);
    if let Some(timeout) = timeout {
        request = request.timeout(timeout);
    }
    Response::fetch(request).map_err(|error| {
        if error.is_timeout() {
            return Failure::OutOfTime;
        }
        let (name, variable) = (provider.name, provider.address_variable);
        Failure::Fatal(format!("cannot reach {name}: check {variable}"))
    })
}

fn explanation(client: &Client, response: &Response) -> String {
    let values = wire::json_values(&response.body);
    let message = wire::error(&values).and_then(|error| error.message);
    client.redact(message.unwrap_or(&response.body))
}

fn vectors(client: &Client, response: &Response, count: usize) -> Result<Vec<Vec<f32>>, Failure> {
    let body: Value = serde_json::from_str(&response.body).unwrap_or_default();
    let lists: Vec<&Value> = match body["data"].as_array() {
        Some(entries) => {
            let mut entries: Vec<&Value> = entries.iter().collect();
            entries.sort_by_key(|entry| entry["index"].as_u64());
            entries
                .into_iter()
                .map(|entry| &entry["embedding"])
                .collect()
        }
        None => body["embeddings"]
            .as_array()
            .into_iter()
            .flatten()
            .collect(),
    };
    let vectors: Vec<Vec<f32>> = lists.into_iter().filter_map(numbers).collect();
    let is_usable = |vector: &Vec<f32>| !vector.is_empty() && vector.len() == vectors[0].len();
    if vectors.len() != count || !vectors.iter().all(is_usable) {
        let explanation = explanation(client, response);
        return Err(Failure::Other(format!(
            "the reply has no vector for each text ({explanation}): check WIKIC_EMBED_MODEL"
        )));
    }
    Ok(vectors)
}

fn numbers(list: &Value) -> Option<Vec<f32>> {
    let numbers = list.as_array()?.iter();
    numbers.map(|it| Some(it.as_f64()? as f32)).collect()
}
