//! One page of the wiki, as it is on disk.

use std::sync::{Arc, OnceLock};

use crate::base::{Digest, RelPath, words};
use crate::page::Page;

#[derive(Clone, Debug)]
pub struct PageFile {
    pub path: RelPath,
    /// The hash of the file's bytes.
    pub digest: Digest,
    /// In nanoseconds since 1970.
    pub modified: i64,
    /// Decoded, with `\n` line ends. Secrets are not masked here, but in each answer.
    pub page: Page,
    /// Its name is that of no index, log, schema or plan. Each pass over the pages asks that.
    pub(super) has_plain_name: bool,
    terms: OnceLock<Vec<Vec<u32>>>,
}

impl PageFile {
    /// The type of a page that collects remembered facts.
    pub const NOTE: &str = "note";
    /// The type of the page that lists the pages to write.
    pub const PLAN: &str = "wiki-plan";

    pub fn new(path: &RelPath, digest: Digest, modified: i64, text: String) -> Arc<Self> {
        // A team's log is long, and is read again after every change.
        let page = match path.name() {
            "log.md" => Page::parse_without(text, is_signed_entry),
            _ => Page::parse(text),
        };
        Self::parsed(path, digest, modified, page)
    }

    pub fn parsed(path: &RelPath, digest: Digest, modified: i64, page: Page) -> Arc<Self> {
        Arc::new(Self {
            path: path.clone(),
            digest,
            modified,
            page,
            has_plain_name: has_plain_name(path),
            terms: OnceLock::new(),
        })
    }

    /// A page as it would be once saved.
    pub fn unsaved(path: &RelPath, text: String) -> Arc<Self> {
        Self::from_page(path, Page::parse(text))
    }

    /// Like [`Self::unsaved`], for a page that is parsed already.
    pub fn from_page(path: &RelPath, page: Page) -> Arc<Self> {
        Self::parsed(path, Digest::of(&page.text), 0, page)
    }

    /// For each statement, the sorted hashes of its words' stems.
    pub fn terms(&self) -> &[Vec<u32>] {
        self.terms.get_or_init(|| {
            self.page
                .statements
                .iter()
                .map(|statement| words::hashed_stems(&statement.words))
                .collect()
        })
    }

    /// Whether it is the record of what one document says.
    pub fn is_summary(&self) -> bool {
        self.page.frontmatter.text("type").as_deref() == Some("source")
    }

    /// Such a page is found through the code that it cites, so it may be short and linked from nowhere.
    pub fn is_note(&self) -> bool {
        self.page.frontmatter.text("type").as_deref() == Some(Self::NOTE)
    }

    /// A plan that cites nothing only asks questions, so no search finds it and no fact is added to it.
    pub fn is_bare_plan(&self) -> bool {
        self.is_plan() && self.page.footnotes.is_empty()
    }

    pub fn is_plan(&self) -> bool {
        self.path.name() == "plan.md"
            && self.page.frontmatter.text("type").as_deref() == Some(Self::PLAN)
    }

    pub fn title(&self) -> String {
        self.page
            .title()
            .unwrap_or_else(|| self.path.stem().to_owned())
    }
}

fn has_plain_name(path: &RelPath) -> bool {
    let special = ["index.md", "log.md", "schema.md", "plan.md"];
    !special
        .iter()
        .any(|it| path.name().eq_ignore_ascii_case(it))
}

/// wikic wrote such a line, and escaped whatever in it could be a link.
fn is_signed_entry(line: &str) -> bool {
    let Some(bracket) = memchr::memchr(b'[', line.as_bytes()) else {
        return false;
    };
    let signature = &line[bracket + 1..];
    line.starts_with("- ")
        && (signature.starts_with("by ") || signature.starts_with("with "))
        && !signature.contains(['[', '('])
}
