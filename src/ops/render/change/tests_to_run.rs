//! The tests of a change, each with its reasons, under the commands that run them.

use crate::base::RelPath;
use crate::base::text::{count, list};
use crate::model::Role;
use crate::ops::render::Line;
use crate::retrieval::change::{Change, Reason, Review, TestFile};

const MAX_REASONS: usize = 2;
/// Past this many files, naming them to the runner saves little.
const MAX_FILES: usize = 15;

pub fn lines(change: Change, review: &Review) -> Vec<Line> {
    let about = change.now.about();
    let whole_suite = || {
        about
            .test_commands()
            .next()
            .map(|command| format!(" All tests: {}", command.line_from_root()))
    };
    if review.tests.is_empty() {
        if review
            .files
            .iter()
            .all(|file| file.role() != Some(Role::Code))
        {
            return Vec::new();
        }
        return vec![Line::plain(format!(
            "No test is known to cover it.{}",
            whole_suite().unwrap_or_default()
        ))];
    }
    let (shown, rest) = review.tests.split_at(review.tests.len().min(MAX_FILES));
    let paths: Vec<&RelPath> = shown.iter().map(|test| &test.source.path).collect();
    let mut lines = vec![Line::plain("Tests, best first:")];
    lines.extend(shown.iter().map(test_line));
    let mut runs = Vec::new();
    for run in about.test_runs(&change.now.project, &paths, &review.test_cases) {
        runs.extend(
            run.first
                .map(|line| Line::plain(format!("Run first: {line}"))),
        );
        let extent = if run.is_narrowed {
            ""
        } else {
            ", with the other tests"
        };
        runs.push(Line::plain(format!("Run{extent}: {}", run.line)));
    }
    // The commands come first, since a cut takes the end.
    lines.splice(0..0, runs);
    let mut reasons = shown.iter().flat_map(|test| &test.reasons);
    if reasons.all(|reason| matches!(reason, Reason::Mentions(_))) {
        let doubt = "No test is known to use it. These only share words with the change.";
        lines.insert(0, Line::plain(doubt));
    }
    if !rest.is_empty() {
        lines.push(Line::plain(format!(
            "- and {} more.{}",
            count(rest.len(), "file"),
            whole_suite().unwrap_or_default()
        )));
    }
    lines
}

fn test_line(test: &TestFile) -> Line {
    let line = test.reasons.iter().find_map(|reason| match reason {
        Reason::Broken(line) | Reason::Uses { line, .. } | Reason::Requests { line, .. } => {
            Some(*line)
        }
        _ => None,
    });
    // The graph's reason is the one that can be checked, so it is never left out.
    let mut reasons: Vec<&Reason> = test.reasons.iter().collect();
    if reasons.iter().all(|reason| reason.is_weak()) {
        reasons.truncate(1);
    } else {
        reasons.retain(|reason| !reason.is_weak());
    }
    reasons.sort_by_key(|reason| {
        !matches!(
            reason,
            Reason::Edited | Reason::Broken(_) | Reason::Uses { .. } | Reason::Requests { .. }
        )
    });
    let mut reasons: Vec<String> = reasons.into_iter().map(describe).collect();
    reasons.dedup();
    reasons.truncate(MAX_REASONS);
    let path = &test.source.path;
    let place = line.map(|line| format!(":{line}")).unwrap_or_default();
    Line::at(
        path,
        line.unwrap_or(1),
        format!("- {path}{place} {}", reasons.join("; ")),
    )
}

fn describe(reason: &Reason) -> String {
    match reason {
        Reason::Edited => "is part of the change".to_owned(),
        Reason::Broken(_) => "has a use that is left behind".to_owned(),
        Reason::Uses {
            changed, through, ..
        } => match through {
            Some(through) => format!(
                "reaches {} through {}",
                changed.definition.qualified, through.definition.qualified
            ),
            None => format!("uses {}", changed.definition.qualified),
        },
        Reason::Requests { route, .. } => format!("requests {route}"),
        Reason::Imports(path) => format!("uses {}", path.name()),
        Reason::Beside => "has tests beside the changed code".to_owned(),
        Reason::NamedAfter(name) => format!("is named like {name}"),
        Reason::NamedPartlyAfter(name) => format!("shares a part of its name with {name}"),
        Reason::Mentions(words) if words.is_empty() => {
            "shares common words with the change".to_owned()
        }
        Reason::Mentions(words) => format!("mentions {}", list(words, usize::MAX)),
        Reason::ChangesWith(companion) => format!(
            "changed with {} in {} of {}",
            companion.of.name(),
            companion.shared_commits,
            count(companion.commits, "commit")
        ),
    }
}
