//! The files that are made once: the schema, the pointer for agents, and git's attributes.

use super::block::with_gap;
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::model::{Role, Schema};
use crate::page::{BLOCK_END, Page};

pub const POINTER_START: &str = "<!-- wikic:start -->";
pub const GIT_ATTRIBUTES: &str = "index.md merge=union\nlog.md merge=union\n";

/// The six operations: a name, what it is for, and how it goes. They are in the schema, and are the server's prompts.
pub const OPERATIONS: [(&str, &str, &str); 6] = [
    (
        "ingest",
        "Take in a document",
        "Call `ingest` with action `add`; it cleans the document up and returns its outline and the pages that it overlaps. Read it, tell the user its key points, and wait for approval. Then take its `digest` tasks one by one.",
    ),
    (
        "update",
        "Save what this conversation worked out",
        "List what was learned that the sources do not say at a glance. For each point, `query` for the page that covers it, then `append` or `edit`; `write` a page only if none does. Cite the code or document, or `user` for what the user said.",
    ),
    (
        "query",
        "Answer a question, and file the answer",
        "`query`, then `read_page` on what it names. Check any statement marked STALE against its source. If the answer took work, `write` it under `syntheses/` with its citations.",
    ),
    (
        "lint",
        "Check the wiki's health",
        "Call `lint`. Apply the safe fixes with `ingest` action `fix`, then take the `refresh` and `review` tasks. Report what only the user can decide.",
    ),
    (
        "enrich",
        "Fill the gaps",
        "Call `ingest` with action `task`, do what it says, and repeat until nothing is pending. End a task that needs no writing with `finish`.",
    ),
    (
        "reorganize",
        "Tidy the wiki's structure",
        "Read the indexes and lint's duplicates and orphans. Propose moves, merges and deletions with `dry_run`, wait for approval, then apply them. Links follow, and `undo` reverts.",
    ),
];

const CODE_TYPES: [(&str, &str, &str); 1] = [(
    "component",
    "components",
    "one source folder; write outside the compiled block",
)];
const COMMON_TYPES: [(&str, &str, &str); 5] = [
    ("concept", "concepts", "one idea, flow or invariant"),
    (
        "decision",
        "decisions",
        "what was chosen, what was not, and why; a replaced one stays, and names its successor",
    ),
    ("playbook", "playbooks", "the steps of a job that recurs"),
    (
        "synthesis",
        "syntheses",
        "an answer that drew on several sources",
    ),
    ("source", "sources", "what one document says"),
];
const KNOWLEDGE_TYPES: [(&str, &str, &str); 4] = [
    ("person", "people", "a person: role, views, commitments"),
    ("company", "companies", "an organisation"),
    ("collection", "collections", "a list that grows"),
    ("tool", "tools", "a product, and what it is good for"),
];

/// A code, a knowledge or a mixed schema, to suit what the project holds.
pub fn schema(wiki: &Wiki) -> String {
    let project = &wiki.project;
    let has_code = !wiki.components().by_folder.is_empty();
    let has_knowledge = !has_code || project.sources.values().any(|it| it.role == Role::Document);
    let types: Vec<_> = CODE_TYPES
        .iter()
        .filter(|_| has_code)
        .chain(&COMMON_TYPES)
        .chain(KNOWLEDGE_TYPES.iter().filter(|_| has_knowledge))
        .collect();
    let rules = if project.wiki_is_ours() {
        format!(
            "types:\n{}",
            types
                .iter()
                .map(|(name, folder, _)| format!(
                    "  {name}: {{folder: {folder}, required: [type]}}\n"
                ))
                .collect::<String>()
        )
    } else {
        "adopted: true\n".to_owned()
    };
    let folders: String = types
        .iter()
        .map(|(_, folder, purpose)| format!("- `{folder}/`: {purpose}\n"))
        .collect();
    let operations: String = OPERATIONS
        .iter()
        .map(|(name, _, steps)| format!("- **{name}**: {steps}\n"))
        .collect();
    include_str!("templates/SCHEMA.md")
        .replace("{format}", &Schema::FORMAT.to_string())
        .replace("{types}\n", &rules)
        .replace("{folders}\n", &folders)
        .replace("{operations}\n", &operations)
}

/// `text` with one pointer block, and every other byte as it was.
pub fn with_pointer(text: &str, wiki: &RelPath) -> String {
    let (index, schema) = (wiki.child("index.md"), wiki.child("SCHEMA.md"));
    let pointer = format!(
        "{POINTER_START}\n{}{BLOCK_END}",
        include_str!("templates/pointer.md")
            .replace("{index}", index.as_str())
            .replace("{schema}", schema.as_str())
    );
    match pointer_span(text) {
        Some(span) => format!("{}{pointer}{}", &text[..span.start], &text[span.end..]),
        None => format!("{}{pointer}\n", with_gap(text)),
    }
}

pub fn pointer_span(text: &str) -> Option<std::ops::Range<usize>> {
    // The page parser knows a marker that is quoted in a code fence from a real one.
    let as_block = Page::parse(
        text.replace(
            crate::page::BLOCK_OPEN,
            &" ".repeat(crate::page::BLOCK_OPEN.len()),
        )
        .replace(POINTER_START, "<!-- wikic:compiled>"),
    );
    let start = as_block.block?.span.start;
    let next_start = text[start + 1..]
        .find(POINTER_START)
        .map_or(text.len(), |at| start + 1 + at);
    let end = text[start..next_start]
        .find(BLOCK_END)
        .map_or(POINTER_START.len(), |at| at + BLOCK_END.len());
    Some(start..start + end)
}
