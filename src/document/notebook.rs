//! Jupyter notebooks: their prose, code and text output.

use anyhow::{Result, anyhow};
use serde_json::Value;

use super::{Draft, Segment};
use crate::base::text::{clip, fenced};

const MAX_OUTPUT_CHARS: usize = 2_000;

pub fn read(text: &str, extension: &str) -> Option<Result<Draft>> {
    let has_extension = extension == "ipynb";
    let looks_like_notebook = text.starts_with('{') && text.contains("\"nbformat\"");
    if !has_extension && !looks_like_notebook {
        return None;
    }
    match parse(text) {
        Some(draft) => Some(Ok(draft)),
        None if has_extension => Some(Err(anyhow!(
            "it is not a valid notebook: save it again from Jupyter"
        ))),
        None => None,
    }
}

fn parse(text: &str) -> Option<Draft> {
    let notebook: Value = serde_json::from_str(text).ok()?;
    let language = match notebook["metadata"]["language_info"]["name"].as_str() {
        Some(name) if name.chars().all(char::is_alphanumeric) => name,
        _ => "",
    };
    let segments = (1..)
        .zip(notebook["cells"].as_array()?)
        .map(|(number, cell)| {
            Segment::new(
                Some(format!("cell {number}")),
                cell_markdown(cell, language),
            )
        })
        .collect();
    Some(Draft {
        title: title(&notebook),
        ..Draft::from_segments(segments)
    })
}

fn cell_markdown(cell: &Value, language: &str) -> String {
    let source = multiline_text(&cell["source"]);
    if cell["cell_type"] != "code" {
        return source;
    }
    let mut markdown = fenced(language, &source);
    for output in cell["outputs"].as_array().into_iter().flatten() {
        // Printed text, a returned value, or an error's message.
        let text = [
            &output["text"],
            &output["data"]["text/plain"],
            &output["evalue"],
        ]
        .map(multiline_text)
        .concat();
        if !text.trim().is_empty() {
            markdown.push_str("\n\nOutput:\n");
            markdown.push_str(&fenced("", &clip(&text, MAX_OUTPUT_CHARS)));
        }
    }
    markdown
}

/// The title in the metadata, or else the heading that opens the first cell.
fn title(notebook: &Value) -> Option<String> {
    if let Some(title) = notebook["metadata"]["title"].as_str() {
        return Some(title.to_owned());
    }
    let first_cell = &notebook["cells"][0];
    if first_cell["cell_type"] != "markdown" {
        return None;
    }
    let source = multiline_text(&first_cell["source"]);
    let heading = source.lines().next()?.strip_prefix('#')?;
    Some(heading.trim_start_matches('#').to_owned())
}

/// A notebook stores text either as one string or as a list of lines.
fn multiline_text(value: &Value) -> String {
    match value {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        Value::String(text) => text.clone(),
        _ => String::new(),
    }
}
