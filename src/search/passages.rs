//! What is indexed: the passages of sources and written pages, as terms.

use serde::{Deserialize, Serialize};

use super::cuts;
use crate::base::{Digest, Lines, RelPath, secrets, words};
use crate::code::Outline;
use crate::compile::scaffold;
use crate::document;
use crate::model::{Layout, PageFile, Project, Role, Source};
use crate::page::markup;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Passage {
    pub lines: Lines,
    /// The index of the definition that it is, or is part of.
    pub definition: Option<u32>,
    /// In terms.
    pub length: u32,
    /// The number of words in its name or heading, stop words aside.
    pub name_length: u8,
}

/// A file to index.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Source(&'a Source),
    Page(&'a PageFile),
}

/// The part of a file that is searched.
pub(super) struct Content<'a> {
    pub text: String,
    title: String,
    outline: Option<&'a Outline>,
    is_prose: bool,
}

impl<'a> Subject<'a> {
    pub fn all(project: &'a Project) -> Vec<Self> {
        let sources = project.sources.values().map(|source| Self::Source(source));
        let pages = project.pages.values().map(|file| Self::Page(file));
        let mut subjects: Vec<Self> = sources.chain(pages).collect();
        subjects.retain(|subject| subject.is_indexed(&project.layout));
        subjects
    }

    /// `None` unless the file at `path` is one of [`Subject::all`].
    pub fn at(project: &'a Project, path: &RelPath) -> Option<Self> {
        let subject = match project.sources.get(path) {
            Some(source) => Self::Source(source),
            None => Self::Page(project.pages.get(path)?),
        };
        subject.is_indexed(&project.layout).then_some(subject)
    }

    /// Compiled facts are left out: they say nothing that their sources do not.
    fn is_indexed(&self, layout: &Layout) -> bool {
        match self {
            Self::Source(source) => {
                let wiki = &layout.wiki;
                let is_wikis_own =
                    source.role == Role::Other && !wiki.is_root() && source.path.is_within(wiki);
                source.line_count > 0 && !is_wikis_own && !scaffold::is_skill(&source.path)
            }
            Self::Page(file) => {
                let is_written = file.page.block.is_none() || !file.page.statements.is_empty();
                is_written && !layout.is_reserved(&file.path) && !file.is_bare_plan()
            }
        }
    }

    pub fn path(&self) -> &'a RelPath {
        match self {
            Self::Source(source) => &source.path,
            Self::Page(file) => &file.path,
        }
    }

    pub fn digest(&self) -> Digest {
        match self {
            Self::Source(source) => source.digest,
            Self::Page(file) => file.digest,
        }
    }

    /// A page counts as a document.
    pub fn role(&self) -> Role {
        match self {
            Self::Source(source) => source.role,
            Self::Page(_) => Role::Document,
        }
    }

    /// A rough measure of the work of indexing it.
    pub fn lines(&self) -> usize {
        match self {
            Self::Source(source) => source.line_count as usize + 5,
            Self::Page(file) => file.page.text.len() / 40 + 5,
        }
    }

    /// Each passage with the terms of its text, of its name and, for the first, of the file's title.
    /// `None` if the file has just changed.
    pub fn passages(&self, project: &Project) -> Option<Vec<(Passage, [String; 3])>> {
        let content = match self {
            Self::Source(source) => Content::of_source(project, source)?,
            Self::Page(file) => Content::of_page(file),
        };
        let lines: Vec<&str> = content.text.split_inclusive('\n').collect();
        let cuts = match content.outline {
            Some(outline) => cuts::by_definition(outline, lines.len()),
            None => cuts::by_section(&lines, content.is_prose),
        };
        let is_hyphenated = self.path().extension().eq_ignore_ascii_case("pdf");
        let mut title = words::terms(&content.title, content.is_prose);
        let mut passages = Vec::new();
        let headers = if content.is_prose {
            cuts::table_headers(&lines, &cuts)
        } else {
            Vec::new()
        };
        for (index, cut) in cuts.into_iter().enumerate() {
            let mut text = lines
                .get(cut.lines.first as usize - 1..cut.lines.last as usize)?
                .concat();
            // A row is asked for by the names of its columns too.
            text.extend(headers.get(index).copied().flatten());
            if is_hyphenated {
                text = words::with_joined(text);
            }
            let terms = words::terms(&text, content.is_prose);
            // A file with no words still needs one passage, to be found by its title.
            let is_last_chance = passages.is_empty() && cut.lines.last as usize == lines.len();
            if terms.is_empty() && !is_last_chance {
                continue;
            }
            let passage = Passage {
                lines: cut.lines,
                definition: cut.definition,
                length: terms.matches(' ').count() as u32,
                name_length: word_count(&cut.name),
            };
            passages.push((
                passage,
                [
                    terms,
                    words::terms(&cut.name, false),
                    std::mem::take(&mut title),
                ],
            ));
        }
        Some(passages)
    }
}

fn word_count(name: &str) -> u8 {
    let mut count = 0;
    words::each_word(name, |word| {
        count += words::parts(word)
            .into_iter()
            .filter(|part| !words::is_stop_word(part))
            .count();
    });
    count.try_into().unwrap_or(u8::MAX)
}

impl<'a> Content<'a> {
    pub fn of_source(project: &Project, source: &'a Source) -> Option<Self> {
        let path = &source.path;
        let mut title = format!("{}/{}", path.folder_str(), path.stem());
        if let Some(document) = source.document() {
            let own_title = document.title.as_deref().unwrap_or_default();
            title += &format!(
                " {own_title} {} {}",
                path.extension(),
                document::kind_in_words(path)
            );
        }
        let mut text = project.text(source)?.to_string();
        // The pointer to the wiki is wikic's own text, and answers nothing.
        if Layout::is_agent_file(path)
            && let Some(pointer) = scaffold::pointer_span(&text)
        {
            text = blanked(&text, vec![pointer]);
            if text.trim().is_empty() {
                text.clear();
            }
        }
        let is_prose = matches!(source.role, Role::Document | Role::Docs);
        Some(Self {
            text,
            title,
            outline: source.outline(),
            is_prose,
        })
    }

    pub fn of_page(file: &PageFile) -> Self {
        let page = &file.page;
        let mut hidden: Vec<_> = page
            .footnotes
            .iter()
            .map(|footnote| footnote.span.clone())
            .collect();
        hidden.extend(page.block.iter().map(|block| block.span.clone()));
        if page.frontmatter.error.is_none() {
            hidden.push(page.frontmatter.span.clone());
        }
        let labels = [
            page.aliases(),
            page.frontmatter.list("tags"),
            page.frontmatter.list("description"),
        ];
        let title = format!("{} {}", file.title(), labels.concat().join(" "));
        Self {
            text: secrets::mask(&blanked(&page.text, hidden)).into_owned(),
            title: secrets::mask(&title).into_owned(),
            outline: None,
            is_prose: true,
        }
    }
}

/// `text` with only the line breaks of `spans`, so that line numbers stay.
fn blanked(text: &str, spans: Vec<std::ops::Range<usize>>) -> String {
    let line_breaks = |span: std::ops::Range<usize>| {
        let count = text[span.clone()].matches('\n').count();
        (span, "\n".repeat(count))
    };
    markup::spliced(text, spans.into_iter().map(line_breaks).collect())
}
