//! Doc comments, without their marks.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::{clip, pattern};

const MOST_CHARS: usize = 320;

static XML_TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"</?(?:summary|p|para|c|code|remarks)>|<(?:see|paramref|typeparamref) \w+="([^"]*)" ?/>|\{@\w+ ([^}]*)\}|:\w+:`[~.]*([^`]*)`"#,
    )
});

/// The first paragraphs of a comment or docstring. `None` for one that describes nothing.
pub fn doc(comment: &str) -> Option<String> {
    let mut text = String::new();
    for line in comment
        .lines()
        .map(unmarked)
        .filter(|line| !is_directive(line))
    {
        let starts_details = [
            "@", ":param", ":return", ":raise", ".. ", "```", "<param", "<returns", ">>>",
        ]
        .iter()
        .any(|it| line.starts_with(it));
        if starts_details || text.len() > MOST_CHARS {
            break;
        }
        if !line.is_empty() || !text.is_empty() {
            text.push_str(if line.contains(char::is_alphanumeric) {
                line
            } else {
                ""
            });
            text.push('\n');
        }
    }
    let text = if text.contains(['<', '{', '`']) {
        XML_TAG.replace_all(&text, "$1$2$3").into_owned()
    } else {
        text
    };
    let is_licence = [
        "Copyright",
        "copyright",
        "SPDX-",
        "Licensed under",
        "(c) ",
        "MIT Licensed",
        "This file is part of",
    ];
    (!text.trim().is_empty() && !is_licence.iter().any(|it| text.contains(it)))
        .then(|| clip(text.trim(), MOST_CHARS))
}

/// A line of a comment, without its marks.
pub fn unmarked(line: &str) -> &str {
    let line = line.trim().trim_end_matches("*/");
    let marks = ["/**", "/*!", "/*", "///", "//!", "//", "* ", "##", "#"];
    marks
        .iter()
        .find_map(|mark| line.strip_prefix(mark))
        .unwrap_or(if line == "*" { "" } else { line })
        .trim()
}

fn is_directive(line: &str) -> bool {
    let directives = [
        "!/",
        "-*-",
        "go:",
        "+build",
        "eslint",
        "frozen_string_literal",
        "type:",
        "noqa",
        "pylint",
        "ruff:",
        "shellcheck",
        "biome-",
        "prettier-",
        "<reference",
        "TODO",
        "FIXME",
        "MARK:",
        "mypy:",
    ];
    directives.iter().any(|it| line.starts_with(it))
}
