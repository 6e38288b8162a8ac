//! The files that are made once: the schema, the pointer for agents, and git's attributes.

use super::block::with_gap;
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::model::{Role, Schema};
use crate::page::{BLOCK_END, BLOCK_OPEN, Page, Span};

pub const POINTER_START: &str = "<!-- wikic:start -->";
pub const GIT_ATTRIBUTES: &str = "index.md merge=union\nlog.md merge=union\n";

/// Instructions that speak of the wiki this often are its rules, even if a script or two lie beside it.
const MIN_WIKI_MENTIONS: usize = 10;
const RULES_FOR_DOCUMENTS: [(&str, &str); 2] = [
    (
        "Write what the sources do not say at a glance: why, how it flows, what must hold, what surprised you.",
        "Write what the documents establish: what was decided and why, who does what, figures and dates. Leave out procedure and chatter.",
    ),
    (
        "each with a footnote to the least that bears it out: a quote for one step or value, the function for what it does as a whole.",
        "naming its subject, with a footnote that quotes the document's exact words.",
    ),
];

/// A way of working with the wiki. Each is listed in the schema, and is one of the server's prompts.
pub struct Operation {
    pub name: &'static str,
    pub purpose: &'static str,
    pub steps: &'static str,
}

pub const OPERATIONS: &[Operation] = &[
    Operation {
        name: "ingest",
        purpose: "Take in a document",
        steps: "Call `ingest` with action `add`; it cleans the document up and returns its \
                outline and the pages that it overlaps. Read it, tell the user its key points, \
                and wait for approval. Then take its `digest` tasks one by one.",
    },
    Operation {
        name: "update",
        purpose: "Save what this conversation worked out",
        steps: "List what was learned that the sources do not say at a glance. For each point, \
                call `ingest` with action `remember`, citing the code or document, or `user` \
                for what the user said. `write` a page only for what takes more than a few \
                sentences.",
    },
    Operation {
        name: "query",
        purpose: "Answer a question, and file the answer",
        steps: "`query` the whole question, and `read_page` only what it left out. Check any statement marked STALE \
                against its source. If the answer took work, `write` it under `syntheses/` with \
                its citations.",
    },
    Operation {
        name: "lint",
        purpose: "Check the wiki's health",
        steps: "Call `lint`. Apply the safe fixes with `ingest` action `fix`, then take the \
                `refresh` and `review` tasks. Report what only the user can decide.",
    },
    Operation {
        name: "enrich",
        purpose: "Fill the gaps",
        steps: "Call `ingest` with action `task`, do what it says, and repeat until nothing is \
                pending. End a task that needs no writing with `finish`.",
    },
    Operation {
        name: "reorganize",
        purpose: "Tidy the wiki's structure",
        steps: "Read the indexes and lint's duplicates and orphans. Propose moves, merges and \
                deletions with `dry_run`, wait for approval, then apply them. Links follow, and \
                `undo` reverts.",
    },
];

/// A prompt of the server, and the skill that `install` and the plugin bring. It is too long for the schema.
pub const WRITE_WIKI: Operation = Operation {
    name: "write-wiki",
    purpose: "Write or refresh the whole wiki",
    steps: include_str!("templates/write-wiki.md"),
};

/// Whether it is a client's copy of [`skill`], which says nothing of the project.
pub fn is_skill(path: &RelPath) -> bool {
    path.name() == "SKILL.md" && path.folder().name() == WRITE_WIKI.name
}

/// The text of a `SKILL.md`.
pub fn skill() -> String {
    let Operation {
        name,
        purpose,
        steps,
    } = WRITE_WIKI;
    format!(
        "---\nname: {name}\ndescription: {purpose} of this project with wikic, from a plan and with \
         no API key. Use when asked to write, generate, finish or update the wiki, or to document \
         the codebase.\n---\n\n{steps}"
    )
}

struct PageType {
    name: &'static str,
    folder: &'static str,
    purpose: &'static str,
}

const CODE_TYPES: &[PageType] = &[
    PageType {
        name: "component",
        folder: "components",
        purpose: "one source folder; write outside the compiled block",
    },
    PageType {
        name: "flow",
        folder: "flows",
        purpose: "one path through the code, from entry point to effect",
    },
];

const COMMON_TYPES: &[PageType] = &[
    PageType {
        name: "concept",
        folder: "concepts",
        purpose: "one idea or invariant",
    },
    PageType {
        name: "decision",
        folder: "decisions",
        purpose: "what was chosen, what was not, and why; a replaced one stays, and names its \
                successor",
    },
    PageType {
        name: "playbook",
        folder: "playbooks",
        purpose: "the steps of a job that recurs",
    },
    PageType {
        name: "synthesis",
        folder: "syntheses",
        purpose: "an answer that drew on several sources",
    },
    PageType {
        name: "note",
        folder: "notes",
        purpose: "remembered facts that no other page covers, by the file that they cite",
    },
    PageType {
        name: "source",
        folder: "sources",
        purpose: "what one document says",
    },
];

const KNOWLEDGE_TYPES: &[PageType] = &[
    PageType {
        name: "person",
        folder: "people",
        purpose: "a person: role, views, commitments",
    },
    PageType {
        name: "company",
        folder: "companies",
        purpose: "an organisation",
    },
    PageType {
        name: "collection",
        folder: "collections",
        purpose: "a list that grows",
    },
    PageType {
        name: "tool",
        folder: "tools",
        purpose: "a product, and what it is good for",
    },
];

/// The text of a new `SCHEMA.md`.
pub fn schema(wiki: &Wiki) -> String {
    let mut rules = "types:\n".to_owned();
    let mut folders = String::new();
    for page_type in page_types(wiki) {
        let name = page_type.name;
        let folder = page_type.folder;
        rules += &format!("  {name}: {{folder: {folder}, required: [type]}}\n");
        folders += &format!("- `{folder}/`: {}\n", page_type.purpose);
    }
    // Lint enforces no types on a wiki that someone else started.
    if !wiki.project.wiki_is_ours() {
        rules = "adopted: true\n".to_owned();
    }
    let operations: String = OPERATIONS
        .iter()
        .map(|operation| format!("- **{}**: {}\n", operation.name, operation.steps))
        .collect();
    let mut template = with_fitting_rules(wiki, include_str!("templates/SCHEMA.md"));
    if let Some((path, _)) = own_rules(wiki) {
        template = include_str!("templates/SCHEMA-adopted.md").replace("{rules}", path.as_str());
    }
    template
        .replace("{format}", &Schema::FORMAT.to_string())
        .replace("{types}\n", &rules)
        .replace("{folders}\n", &folders)
        .replace("{operations}\n", &operations)
}

/// `text` with wikic's rules for documents in place of those for code, if the project has no code.
pub fn with_fitting_rules(wiki: &Wiki, text: &str) -> String {
    let mut text = text.to_owned();
    if wiki.components().by_folder.is_empty() {
        for (for_code, for_documents) in RULES_FOR_DOCUMENTS {
            text = text.replace(for_code, for_documents);
        }
    }
    text
}

/// The agents' instructions of a vault that someone else started, without our pointer, if they
/// are what it is kept by. Beside code they are about the code.
pub fn own_rules(wiki: &Wiki) -> Option<(RelPath, String)> {
    let project = &wiki.project;
    if project.wiki_is_ours() {
        return None;
    }
    let has_code = !wiki.components().by_folder.is_empty();
    for folder in [&project.layout.wiki, &RelPath::root()] {
        for name in ["CLAUDE.md", "AGENTS.md", "GEMINI.md"] {
            let path = folder.child(name);
            let text = without_pointer(&project.text_at(path.as_str()).unwrap_or_default());
            let is_about_wiki =
                !has_code || !folder.is_root() || text.matches("wiki").count() >= MIN_WIKI_MENTIONS;
            if is_about_wiki && !text.trim().trim_start_matches("@AGENTS.md").is_empty() {
                return Some((path, text));
            }
        }
    }
    None
}

/// The types that suit what the project holds: code, documents or both.
fn page_types(wiki: &Wiki) -> Vec<&'static PageType> {
    let has_code = !wiki.components().by_folder.is_empty();
    let mut sources = wiki.project.sources.values();
    let has_documents = sources.any(|source| source.role == Role::Document);

    let mut types = Vec::new();
    if has_code {
        types.extend(CODE_TYPES);
    }
    types.extend(COMMON_TYPES);
    if has_documents || !has_code {
        types.extend(KNOWLEDGE_TYPES);
    }
    types
}

/// An agent's instructions with one pointer to the wiki, and every other byte as it was.
pub fn with_pointer(text: &str, wiki: &RelPath) -> String {
    let content = include_str!("templates/pointer.md")
        .replace("{index}", wiki.child("index.md").as_str())
        .replace("{schema}", wiki.child("SCHEMA.md").as_str());
    let pointer = format!("{POINTER_START}\n{content}{BLOCK_END}");
    match pointer_span(text) {
        Some(span) => format!("{}{pointer}{}", &text[..span.start], &text[span.end..]),
        None => format!("{}{pointer}\n", with_gap(text)),
    }
}

/// Whether an agent's instructions take in AGENTS.md, and with it the pointer there.
pub fn imports_agents_file(text: &str) -> bool {
    // What stands between backticks, in a span or a fence, is no import.
    let prose = text.split('`').step_by(2);
    prose.flat_map(str::split_whitespace).any(|word| {
        matches!(
            word.trim_end_matches(['.', ',', ';', ':', ')']),
            "@AGENTS.md" | "@./AGENTS.md"
        )
    })
}

/// An agent's instructions with no pointer.
pub fn without_pointer(text: &str) -> String {
    let Some(span) = pointer_span(text) else {
        return text.to_owned();
    };
    let after = text[span.end..].trim_start_matches('\n');
    if after.is_empty() {
        return format!("{}\n", text[..span.start].trim_end_matches('\n'));
    }
    format!("{}{after}", &text[..span.start])
}

/// The first pointer, with its markers. If it has no end marker, only its start marker.
pub fn pointer_span(text: &str) -> Option<Span> {
    // The page parser can tell a real marker from one quoted in a code fence, but it only looks
    // for compiled blocks. So we blank their markers, and disguise ours as one of equal length.
    let disguised = text
        .replace(BLOCK_OPEN, &" ".repeat(BLOCK_OPEN.len()))
        .replace(POINTER_START, "<!-- wikic:compiled>");
    let start = Page::parse(disguised).block?.span.start;

    let next_start = match text[start + 1..].find(POINTER_START) {
        Some(offset) => start + 1 + offset,
        None => text.len(),
    };
    let length = match text[start..next_start].find(BLOCK_END) {
        Some(offset) => offset + BLOCK_END.len(),
        None => POINTER_START.len(),
    };
    Some(start..start + length)
}
