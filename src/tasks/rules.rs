//! The rules that every writer must follow: those of `SCHEMA.md`, and a vault's own.

use crate::analysis::Wiki;
use crate::base::text::clip;
use crate::compile::scaffold;
use crate::page::Page;

const MAX_CHARS: usize = 2_400;
/// The sections that wikic itself puts in `SCHEMA.md` and that a task need not repeat.
const STANDARD_SCHEMA_SECTIONS: [&str; 5] = [
    "How this wiki is kept",
    "Citations",
    "Folders",
    "Operations",
    "Quality gates",
];

pub fn rules(wiki: &Wiki) -> String {
    let schema = match wiki.project.pages.get(&wiki.project.layout.schema()) {
        Some(file) => &file.page,
        None => &Page::parse(scaffold::schema(wiki)),
    };
    let mut parts = Vec::new();
    if schema.sections.is_empty() {
        parts.push(schema.text[schema.body()].trim());
    }
    for section in &schema.sections {
        if !STANDARD_SCHEMA_SECTIONS.contains(&section.title.as_str()) {
            parts.push(schema.text[section.own_text.clone()].trim());
        }
    }
    // The schema may have been saved when the project had code.
    let mut rules = scaffold::with_fitting_rules(wiki, &parts.join("\n"));
    if let Some((path, text)) = scaffold::own_rules(wiki) {
        let lines: Vec<&str> = text.lines().filter(|line| !line.is_empty()).collect();
        let own = lines.join("\n");
        rules = format!("Follow {path}, which read_page has in full:\n{own}\n{rules}");
    }
    clip(rules.trim(), MAX_CHARS)
}
