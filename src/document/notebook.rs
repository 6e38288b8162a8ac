//! Jupyter notebooks: their prose, code and text output.

use anyhow::{Result, anyhow};
use serde_json::Value;

use super::Draft;
use crate::base::text::{clip, fenced};

const OUTPUT_CHARS: usize = 2_000;

fn joined(source: &Value) -> String {
    source.as_array().map_or_else(
        || source.as_str().unwrap_or_default().to_owned(),
        |lines| lines.iter().filter_map(Value::as_str).collect(),
    )
}

pub fn read(text: &str, extension: &str) -> Option<Result<Draft>> {
    (extension == "ipynb" || (text.starts_with('{') && text.contains("\"nbformat\"")))
        .then_some(())?;
    let Some(notebook) = serde_json::from_str::<Value>(text)
        .ok()
        .filter(|it| it["cells"].is_array())
    else {
        return (extension == "ipynb").then(|| {
            Err(anyhow!(
                "it is not a valid notebook: save it again from Jupyter"
            ))
        });
    };
    let language = notebook["metadata"]["language_info"]["name"]
        .as_str()
        .filter(|it| it.chars().all(char::is_alphanumeric))
        .unwrap_or_default();
    let cell = |(number, cell): (u32, &Value)| {
        let outputs = cell["outputs"].as_array().into_iter().flatten().map(|it| {
            joined(&it["text"]) + &joined(&it["data"]["text/plain"]) + &joined(&it["evalue"])
        });
        let outputs: String = outputs
            .filter(|it| !it.trim().is_empty())
            .map(|it| format!("\n\nOutput:\n{}", fenced("", &clip(&it, OUTPUT_CHARS))))
            .collect();
        let source = joined(&cell["source"]);
        (
            Some(format!("cell {number}")),
            if cell["cell_type"] == "code" {
                fenced(language, &source) + &outputs
            } else {
                source
            },
        )
    };
    let pieces = (1..).zip(notebook["cells"].as_array()?).map(cell).collect();
    let opening = Some(&notebook["cells"][0])
        .filter(|it| it["cell_type"] == "markdown")
        .map(|it| joined(&it["source"]));
    let heading = opening
        .as_deref()
        .and_then(|it| it.lines().next()?.strip_prefix('#'))
        .map(|it| it.trim_start_matches('#'));
    let title = notebook["metadata"]["title"]
        .as_str()
        .or(heading)
        .map(str::to_owned);
    Some(Ok(Draft {
        title,
        pieces,
        ..Draft::default()
    }))
}
