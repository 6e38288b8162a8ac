//! The code of a definition that no record describes: as it is, and as it was when the wiki was begun.

use crate::analysis::Wiki;
use crate::base::Digest;
use crate::code::Outline;
use crate::model::{Commit, Symbol};

pub fn code_now(wiki: &Wiki, symbol: Symbol) -> String {
    let text = wiki.project.text(symbol.source).unwrap_or_default();
    let code = symbol.source.outline().map(|it| code_in(it, &text, symbol));
    code.unwrap_or_default()
}

/// `None` if that commit lacks it.
pub fn code_at(wiki: &Wiki, commit: &Commit, symbol: Symbol) -> Option<String> {
    let project = &wiki.project;
    let name = format!("code-{}", Digest::of(symbol.address()).short(16));
    let key = Digest::of(&commit.id);
    let code: String = project.memo.load(&name, key).or_else(|| {
        let path = &symbol.source.path;
        let text = project.history.text_at(&commit.id, path, false)?;
        let code = code_in(&symbol.source.language()?.outline(&text), &text, symbol);
        project.memo.save(&name, key, &code);
        Some(code)
    })?;
    Some(code).filter(|code| !code.is_empty())
}

/// With its namesakes of the same kind, so that a getter comes with its setter.
fn code_in(outline: &Outline, text: &str, symbol: Symbol) -> String {
    let mut definitions = outline.named(&symbol.definition.qualified);
    definitions.retain(|it| it.kind == symbol.definition.kind);
    let lines = definitions.iter().flat_map(|it| it.lines.of(text));
    lines.map(|(_, line)| format!("{line}\n")).collect()
}
