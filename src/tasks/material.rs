//! Sources as a writer is shown them: always inside a fence that they cannot close.

use crate::analysis::Wiki;
use crate::base::text::{clip, fenced};
use crate::base::{Lines, RelPath};
use crate::code::{Definition, Kind, Visibility};
use crate::model::Source;

const LINES_A_PIECE: u32 = 50;

pub fn excerpt(text: &str, lines: Lines, most: u32) -> String {
    let shown: String = lines.of(text).take(most as usize).map(|(_, line)| clip(line, 2_000) + "\n").collect();
    fenced("", &if lines.count() > most { format!("{shown}… {} more lines", lines.count() - most) } else { shown })
}

/// The code of some files: whole where they are short, else their main functions, those that others call first.
pub fn code(wiki: &Wiki, files: &[&Source]) -> Vec<String> {
    let mut pieces: Vec<(f64, String)> = Vec::new();
    let is_short = files.iter().map(|it| it.line_count).sum::<u32>() <= 150;
    for source in files {
        let Some(text) = wiki.project.text(source) else { continue };
        let (weight, users) = (wiki.graph().weight(source), wiki.graph().name_users(&source.path));
        let Some(outline) = source.outline().filter(|it| !is_short && !it.definitions.is_empty()) else {
            pieces
                .push((weight, format!("{}\n{}", source.path, excerpt(&text, Lines::new(1, source.line_count), 150))));
            continue;
        };
        let is_inner = |it: &Definition| {
            it.parent
                .and_then(|at| outline.definitions.get(at as usize))
                .is_some_and(|parent| parent.kind.is_callable())
        };
        let worth = |it: &Definition| {
            let calls = outline.references_in(it.lines).len().min(40) as f64;
            let used = users.get(it.qualified.split('.').next().unwrap_or_default()).map_or(0.0, |count| *count as f64);
            (1.0 + calls).sqrt() * (2.0 + used).ln() * if it.visibility == Visibility::Private { 0.7 } else { 1.0 }
        };
        let mut chosen: Vec<&Definition> = outline
            .definitions
            .iter()
            .filter(|it| {
                !it.is_test
                    && !it.is_declaration
                    && !is_inner(it)
                    && !matches!(it.kind, Kind::Field | Kind::Extension | Kind::Module)
            })
            .collect();
        chosen.retain(|it| it.kind.is_callable() || it.parent.is_none());
        chosen.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        for (rank, it) in chosen.into_iter().take(25).enumerate() {
            let comment = it
                .doc
                .as_ref()
                .filter(|_| source.language() != Some(crate::code::Language::Python))
                .map(|doc| format!(" - \"{}\"", crate::base::text::one_line(doc)));
            let most = if it.kind.is_callable() { LINES_A_PIECE } else { LINES_A_PIECE / 3 };
            pieces.push((
                weight.sqrt() / (1.0 + rank as f64),
                format!(
                    "{}#{}{}\n{}",
                    source.path,
                    it.qualified,
                    comment.unwrap_or_default(),
                    excerpt(&text, it.lines, most)
                ),
            ));
        }
    }
    pieces.sort_by(|a, b| b.0.total_cmp(&a.0));
    pieces.into_iter().take(40).map(|(_, piece)| piece).collect()
}

/// The commits that may say how these files came to be as they are.
pub fn commits(wiki: &Wiki, is_relevant: impl Fn(&RelPath) -> bool, most: usize) -> Option<String> {
    let recent = wiki.project.history.recent();
    let mut own: Vec<_> = recent
        .iter()
        .filter(|commit| commit.paths.len() < 40 && commit.paths.iter().any(&is_relevant))
        .take(60)
        .collect();
    own.sort_by_key(|commit| commit.body.len() < 40);
    let lines: String = own
        .iter()
        .take(most)
        .map(|it| {
            format!(
                "git:{} {} {} {}\n",
                it.short_id(),
                it.date,
                it.subject,
                clip(&crate::base::text::one_line(&it.body), 160)
            )
        })
        .collect();
    (!lines.is_empty()).then(|| format!("Commits, which can be cited:\n{}", fenced("", &lines)))
}
