//! Finds the lines that only pass values to a log message.

use std::sync::LazyLock;

use regex::Regex;

use super::Text;
use crate::base::Lines;
use crate::base::text::pattern;

/// A longer call is not taken for a log message.
const MAX_LINES: u32 = 20;

/// A line that starts with `slog.Debug(`, `self._logger.info(`, `console.warn(` or `tracing::trace!(`.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    let level = "(?:trace|debug|info|warn|warning|error)";
    let method = format!(r"[\w.$>-]*?(?:log|logger|logging|console)(?:\.|->|::)(?:log)?{level}\w*");
    pattern(&format!(r"(?i-u)^\s*(?:{method}|(?:\w+::)?{level}!)\("))
});

/// The lines after its message of a log call that starts on line `first`, if it has any.
pub(super) fn arguments(file: &Text, first: u32) -> Option<Lines> {
    let opening = file.line(first);
    if opening.ends_with([')', ';']) || !CALL.is_match(opening) {
        return None;
    }
    let depth = file.indent(first);
    let after = (first + 1..first + MAX_LINES).find(|&line| file.indent(line) <= depth)?;
    let is_closing = file.line(after).trim_start().starts_with(')');
    let last = if is_closing { after } else { after - 1 };
    let message = (first..=last).find(|&line| file.line(line).contains(['"', '\'', '`']))?;
    (message + 1 < last).then(|| Lines::new(message + 1, last))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Option<(u32, u32)> {
        arguments(&Text::new(text.into()), 1).map(|lines| (lines.first, lines.last))
    }

    #[test]
    fn the_values_after_a_message_are_arguments() {
        let go = "\tslog.Debug(\"Sent\",\n\t\tslog.Int(\"id\", id),\n\t)\n\tsend()\n";
        assert_eq!(found(go), Some((2, 3)));
        let python = "self._logger.info(\n    'Sent %s %s',\n    a,\n    b)\nsend()\n";
        assert_eq!(found(python), Some((3, 4)));
        assert_eq!(
            found("tracing::warn!(\n    \"a {} {}\",\n    a,\n    b,\n);\n"),
            Some((3, 5))
        );
    }

    #[test]
    fn other_calls_have_none() {
        assert_eq!(found("log.info('Sent')\nif a:\n    b()\n"), None);
        assert_eq!(found("response.error('No',\n    a,\n    b,\n)\n"), None);
    }
}
