//! Pieces of HTML. All outside text passes through `escape`.

use std::sync::LazyLock;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;

use crate::base::text::pattern;
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let keywords = "as|async|await|break|case|catch|class|const|continue|def|else|elif|enum|except|export|extends|finally|fn|for|from|func|function|if|impl|import|in|interface|let|match|mod|mut|new|package|private|pub|public|raise|return|self|static|struct|switch|this|throw|trait|try|type|use|var|void|while|with|yield|None|True|False|null|nil|true|false";
    pattern(&format!(
        r#"(//.*|(?:^|\s)# .*|/\*(?s:.*?)\*/|"""(?s:.*?)""")|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n]){{0,80}}')|\b({keywords})\b"#
    ))
});

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// The address of anything that `read_page` takes.
pub fn address(reference: &str) -> String {
    format!("/page?name={}", encoded(reference))
}

pub fn link(reference: &str, label: &str, class: &str) -> String {
    let cited = if class == "cite" { "#cited" } else { "" };
    format!(
        "<a class=\"{class}\" href=\"{}{cited}\">{}</a>",
        address(reference),
        escape(label)
    )
}

pub fn list(heading: &str, items: impl IntoIterator<Item = String>) -> String {
    let items: String = items
        .into_iter()
        .map(|item| format!("<li>{item}</li>"))
        .collect();
    if items.is_empty() {
        items
    } else {
        format!(
            "<h2>{}</h2><ul class=\"plain\">{items}</ul>",
            escape(heading)
        )
    }
}

pub fn code_block(language: &str, text: &str) -> String {
    format!(
        "<pre><code>{}</code></pre>",
        if language.is_empty() {
            escape(text)
        } else {
            highlighted(text)
        }
    )
}

/// Comments, strings and keywords, as most languages write them. No tag spans two lines.
pub fn highlighted(code: &str) -> String {
    let (mut html, mut at) = (String::new(), 0);
    for found in TOKEN.captures_iter(code) {
        let (whole, class) = (
            found.get_match(),
            if found.get(1).is_some() {
                "comment"
            } else if found.get(2).is_some() {
                "string"
            } else {
                "keyword"
            },
        );
        let lines: Vec<String> = whole
            .as_str()
            .split('\n')
            .map(|line| format!("<span class=\"{class}\">{}</span>", escape(line)))
            .collect();
        html.extend([escape(&code[at..whole.start()]), lines.join("\n")]);
        at = whole.end();
    }
    html + &escape(&code[at..])
}

pub fn frame(title: &str, version: &str, body: &str) -> String {
    let (top, bottom) = include_str!("assets/frame.html")
        .split_once("{body}")
        .unwrap_or_default();
    format!(
        "{}{body}{bottom}",
        top.replace("{version}", version)
            .replace("{title}", &escape(title))
    )
}
