//! Printing. Answers quote files that anyone may have written, so nothing in them may steer a terminal.

use std::io::{self, Write};

use anstream::ColorChoice;
use clap::builder::styling::{AnsiColor, Style};
use serde_json::Value;

use crate::base::Fences;

const HEADING: Style = Style::new().bold();
const NOTICE: Style = AnsiColor::Yellow.on_default();
const ALARM: Style = AnsiColor::Red.on_default().bold();

pub fn print_text(text: &str) -> io::Result<()> {
    let mut text = inert(text);
    if anstream::AutoStream::choice(&io::stdout()) != ColorChoice::Never {
        text = coloured(&text);
    }
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    let mut stdout = anstream::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

pub fn print_json(json: &Value) -> io::Result<()> {
    // JSON must escape only the first 32 control characters.
    let mut line = String::new();
    for c in json.to_string().chars() {
        if c.is_control() {
            line.push_str(&format!("\\u{:04x}", u32::from(c)))
        } else {
            line.push(c)
        }
    }
    writeln!(io::stdout(), "{line}")
}

pub fn print_error(error: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(
        anstream::stderr(),
        "{ALARM}error:{ALARM:#} {}",
        inert(error)
    );
}

/// Control characters other than tabs and line ends, as their pictures (`␛`).
pub fn inert(text: &str) -> String {
    let picture = |c: char| match c {
        '\n' | '\t' => c,
        '\0'..='\x1f' => {
            char::from_u32(0x2400 + u32::from(c)).unwrap_or(char::REPLACEMENT_CHARACTER)
        }
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.replace("\r\n", "\n").chars().map(picture).collect()
}

fn coloured(text: &str) -> String {
    let mut fences = Fences::of_markdown();
    let mut lines = Vec::new();
    for line in text.lines() {
        lines.push(if fences.is_code(line) {
            line.to_owned()
        } else {
            coloured_line(line)
        });
    }
    lines.join("\n")
}

fn coloured_line(line: &str) -> String {
    if line.starts_with('#') {
        format!("{HEADING}{line}{HEADING:#}")
    } else if line.starts_with("Note: ") {
        format!("{NOTICE}{line}{NOTICE:#}")
    } else {
        line.replace("STALE", &format!("{ALARM}STALE{ALARM:#}"))
            .replace("{CHECK:", &format!("{{{NOTICE}CHECK{NOTICE:#}:"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fence_inside_a_longer_one_gets_no_colour() {
        let code = "````\n```sh\n# a comment\n```\n````";
        let shown = coloured(&format!("{code}\n# Title"));
        assert_eq!(shown, format!("{code}\n{HEADING}# Title{HEADING:#}"));
    }
}
