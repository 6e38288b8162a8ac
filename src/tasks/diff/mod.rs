//! A diff for a writer, who reads it to judge statements and pays for each line; or a plain one for a person.

mod closest;
mod fold;
mod prose;
mod rows;

use std::sync::LazyLock;

use regex::Regex;

use crate::base::diff;
use crate::base::text::{count, fenced, has_words, pattern};
use crate::code::{Language, Structure};
use rows::Row;

pub use prose::of_passage;

/// With more changed lines than this, comments and logging are left out.
const MAX_PLAIN_CHANGES: usize = 4;
const MAX_LINES: usize = 300;
/// The start of a line that stands for others which went to another function.
const MOVED: &str = "(moved to ";

/// A line that does nothing but log, such as `self.log.debug("sent")`.
static LOGGING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^\s*(\w+\.)*_?log(ger|ging)?\.(trace|debug|info)f?\(.*\);?\s*$")
});
static SPEAKS_OF_LOGS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(log|debug|verbos|print|report|messag|output|silent|quiet)"));

/// What to leave out of some code.
#[derive(Clone, Copy)]
pub struct Abridger<'a> {
    pub language: Option<Language>,
    /// The statements that are judged by it, one on each line. `None` for a person, who sees all of a change.
    pub statements: Option<&'a str>,
}

impl Abridger<'_> {
    /// `text` without empty lines, comments but for those of a deprecation, and logging that is beside the point.
    pub fn substance(self, text: &str) -> String {
        let keeps_logging = self.statements.is_none_or(|it| SPEAKS_OF_LOGS.is_match(it));
        let mut kept = String::new();
        for (line, code) in text.lines().zip(self.without_comments(text).lines()) {
            if line.to_lowercase().contains("deprecat") {
                kept += &format!("{line}\n");
            } else if !code.trim().is_empty() && (keeps_logging || !LOGGING.is_match(code)) {
                kept += &format!("{}\n", code.trim_end());
            }
        }
        kept
    }

    /// The substance without the lines that only close brackets. Indentation says as much, and a diff
    /// would match them across unrelated code.
    fn skeleton(self, text: &str) -> String {
        let substance = self.substance(text);
        let lines = substance.split_inclusive('\n');
        lines
            .filter(|line| !line.trim().chars().all(|c| ")]};,".contains(c)))
            .collect()
    }

    /// Each line stays in its place.
    fn without_comments(self, text: &str) -> String {
        let structure = self.language.and_then(|it| Structure::of(it, text));
        let mut is_comment = vec![false; text.len()];
        for span in structure.iter().flat_map(|it| &it.prose) {
            if let Some(bytes) = is_comment.get_mut(span.clone()) {
                bytes.fill(true);
            }
        }
        let chars = text.char_indices();
        let code = chars.filter(|&(offset, c)| c == '\n' || !is_comment[offset]);
        code.map(|(_, c)| c).collect()
    }

    /// Code that the writer has not seen, folded as its diff would be.
    pub fn gist(self, text: &str) -> String {
        let mut rows = rows::between("", &self.skeleton(text));
        if let Some(statements) = self.statements {
            rows = fold::folded(rows, statements);
        }
        within_limit("", rows.into_iter().map(|row| row.text).collect())
    }

    pub fn diff(self, was: &str, now: &str) -> String {
        let Some(statements) = self.statements else {
            return within_limit("diff", plain_lines(was, now));
        };
        let changes = |rows: &[Row]| rows.iter().filter(|row| row.is_change()).count();
        let mut rows = rows::between(was, now);
        if changes(&rows) > MAX_PLAIN_CHANGES {
            let of_substance = rows::between(&self.skeleton(was), &self.skeleton(now));
            if changes(&of_substance) > 0 {
                rows = of_substance;
            }
        }
        let rows = fold::folded(rows, statements);
        within_limit("diff", rows.iter().map(Row::to_string).collect())
    }
}

/// `was` with one line for each run of those that have a `new_home`, so that a diff shows where they stood.
pub fn with_moves_noted<'a>(was: &str, new_home: impl Fn(&str) -> Option<&'a str>) -> String {
    let mut text = String::new();
    let mut lines = was.lines().peekable();
    while let Some(first) = lines.next() {
        let Some(home) = new_home(first) else {
            text += &format!("{first}\n");
            continue;
        };
        let indentation = rows::indentation(first);
        let is_in_run = |line: &&str| {
            let has_moved = !has_words(line) || new_home(line) == Some(home);
            line.trim().is_empty() || (has_moved && line.starts_with(indentation))
        };
        let mut moved = 1;
        while lines.next_if(is_in_run).is_some() {
            moved += 1;
        }
        text += &format!("{indentation}{MOVED}{home}: {})\n", count(moved, "line"));
    }
    text
}

/// Line numbers within an excerpt would mislead, so `@@` only separates the hunks.
fn plain_lines(was: &str, now: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for hunk in diff::hunks(was, now, 2) {
        if !lines.is_empty() {
            lines.push("@@".to_owned());
        }
        for change in hunk.lines {
            lines.push(format!("{}{}", change.tag(), change.value().trim_end()));
        }
    }
    lines
}

fn within_limit(label: &str, mut lines: Vec<String>) -> String {
    let omitted = lines.len().saturating_sub(MAX_LINES);
    lines.truncate(MAX_LINES);
    let mut text = fenced(label, &lines.join("\n"));
    if omitted > 0 {
        text += &format!("\nIt has {omitted} more lines: read the evidence before you confirm.");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diff(was: &str, now: &str, statement: &str) -> String {
        let path = crate::base::RelPath::parse("a.py").unwrap();
        let abridger = Abridger {
            language: Language::of(&path, now),
            statements: Some(statement),
        };
        abridger.diff(was, now)
    }

    fn function(lines: impl Iterator<Item = String>) -> String {
        lines.fold("def f():\n".to_owned(), |text, line| {
            format!("{text}    {line}\n")
        })
    }

    #[test]
    fn a_line_that_barely_changed_stands_once_and_a_short_one_twice() {
        let shown = diff(
            "a = 1\nflags = FlagSet(command.name(), strict)\n",
            "a = 2\nflags = FlagSet(command.label(), strict)\n",
            "",
        );
        let expected = "-a = 1\n+a = 2\n~flags = FlagSet(command.[-name-]{+label+}(), strict)\n";
        assert!(shown.contains(expected), "{shown}");
    }

    #[test]
    fn a_line_that_left_its_block_is_a_change() {
        let shown = diff("if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n", "");
        assert!(shown.contains("\n>c()"), "{shown}");
    }

    #[test]
    fn a_very_long_diff_keeps_exits_and_the_words_of_the_statement_with_their_conditions() {
        let steps = || (0..40).map(|at| format!("step{at}()"));
        let more = [
            "if cached:",
            "    return",
            "if slow:",
            "    wait(timeout)  # noqa",
        ];
        let now = function(steps().chain(more.map(str::to_owned)));
        let shown = diff("def f():\n", &now, "It has no timeout.");
        let expected =
            "… 40 lines\n+    if cached:\n+        return\n+    if slow:\n+        wait(timeout)\n";
        assert!(
            shown.contains(expected) && !shown.contains("step"),
            "{shown}"
        );
    }

    #[test]
    fn a_very_long_diff_keeps_a_changed_condition_of_what_the_statement_speaks_of() {
        let guarded = |condition: &str| [format!("if {condition}:"), "    retry()".to_owned()];
        let steps = (0..40).map(|at| format!("step{at}()"));
        let was = function(guarded("slow").into_iter());
        let now = function(steps.chain(["wait()".to_owned()]).chain(guarded("broken")));
        let shown = diff(&was, &now, "It waits, and then retries.");
        assert!(
            shown.contains("+    if broken:") && !shown.contains("step"),
            "{shown}"
        );
    }

    #[test]
    fn a_very_long_diff_keeps_what_was_removed_or_replaced_and_counts_what_it_hides() {
        let steps = (0..20).map(|at| format!("step{at}()"));
        let was = function(
            ["check_tls(req)", "post(", "    verify=verify,", ")"]
                .map(String::from)
                .into_iter(),
        );
        let more = ["skip_tls(req)", "post(", ")", "audit_certificate(req)"].map(String::from);
        let shown = diff(
            &was,
            &function(steps.chain(more)),
            "It validates the certificate.",
        );
        for expected in [
            "-    check_tls(req)\n… 20 lines\n+    skip_tls(req)",
            "-        verify=verify,",
        ] {
            assert!(shown.contains(expected), "{shown}");
        }
    }

    #[test]
    fn rewritten_code_shows_of_its_old_lines_those_with_a_word_that_it_lost() {
        let old = (0..15).map(|at| format!("old{at}()"));
        let was = function(old.chain(["retry()".to_owned()]));
        let shown = diff(&was, "def f():\n    send()\n", "It retries.");
        assert!(
            shown.contains("-    retry()\n+    send()") && !shown.contains("old"),
            "{shown}"
        );
    }

    #[test]
    fn a_diff_too_long_to_read_keeps_the_rows_closest_to_each_statement() {
        let guards = (0..60).flat_map(|at| [format!("if bad{at}:"), "    return".to_owned()]);
        let last = |condition: &str| [format!("if {condition}:"), "    unzip(body)".to_owned()];
        let was = function(last("packed").into_iter());
        let now = function(guards.chain(last("packed and not redirect")));
        let shown = diff(&was, &now, "It unzips before it looks for a redirect.");
        assert!(
            shown.contains("+    if packed and not redirect:\n         unzip(body)"),
            "{shown}"
        );
        assert!(shown.lines().count() < 20, "{shown}");
    }

    #[test]
    fn a_long_diff_drops_arguments_that_are_handed_on_but_no_value() {
        let arguments = (0..12).map(|at| format!("    a{at}=a{at},"));
        let call = ["send(".to_owned()].into_iter().chain(arguments);
        let now = function(call.chain(["    tries=3,".to_owned(), ")".to_owned()]));
        let shown = diff("def f():\n", &now, "Boats sail.");
        assert!(
            shown.contains("tries=3") && !shown.contains("a1"),
            "{shown}"
        );
    }
}
