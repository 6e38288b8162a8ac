//! The statements that one person wrote.

use super::{Line, Reply, push_lines};
use crate::authoring::apart::StatementsByPage;
use crate::ops::Hit;
use crate::retrieval::authorship::Authored;
use crate::snapshot::Snapshot;

const MAX_STATEMENTS: usize = 25;

/// It leaves half of the room for what documents say of that person.
pub fn push(snapshot: &Snapshot, found: &[Authored], reply: &mut Reply) -> Vec<Hit> {
    let project = &snapshot.project;
    let mut pages = StatementsByPage::default();
    let mut lines = Vec::new();
    for authored in found.iter().take(MAX_STATEMENTS) {
        let Authored { person, day, .. } = authored;
        let (file, statement) = (authored.file, authored.statement);
        let text = format!(
            "- {person}, {day}, in {}: {}",
            project.layout.page_name(&file.path),
            pages.of(snapshot, file).line(statement)
        );
        let line = file.page.line(file.page.statements[statement].span.start);
        lines.push(Line::at(&file.path, line, text));
    }
    if found.len() > MAX_STATEMENTS {
        let more = found.len() - MAX_STATEMENTS;
        lines.push(Line::plain(format!(
            "[{more} more: add \"about\" and a topic]"
        )));
    }
    let room = reply.room() / 2;
    push_lines(reply, lines, room)
}
