//! Cuts files into the passages that are indexed: code by definition, prose by section.

use serde::{Deserialize, Serialize};

use crate::base::{Digest, Lines, RelPath, words};
use crate::code::{Kind, Outline};
use crate::compile::scaffold;
use crate::document;
use crate::model::{Layout, PageFile, Project, Role, Source};

const LONGEST_CODE: u32 = 80;
const LONGEST_PROSE: u32 = 40;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Passage {
    pub lines: Lines,
    /// The index of the definition that it is, or is part of.
    pub definition: Option<u32>,
    /// In terms.
    pub length: u32,
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Source(&'a Source),
    Page(&'a PageFile),
}

/// A passage's lines, its definition, and its name.
type Cut = (Lines, Option<u32>, String);

impl<'a> Subject<'a> {
    /// Compiled facts are left out: they say nothing that their sources do not.
    pub fn all(project: &'a Project) -> Vec<Self> {
        let wiki = &project.layout.wiki;
        let is_wikis_own =
            |it: &Source| it.role == Role::Other && !wiki.is_root() && it.path.is_within(wiki);
        let sources = project
            .sources
            .values()
            .filter(|it| it.line_count > 0 && !is_wikis_own(it))
            .map(|it| Self::Source(it));
        sources
            .chain(
                project
                    .content_pages()
                    .filter(|it| it.page.block.is_none() || !it.page.statements.is_empty())
                    .map(Self::Page),
            )
            .collect()
    }

    pub fn key(&self) -> (&'a RelPath, Digest) {
        match self {
            Self::Source(it) => (&it.path, it.digest),
            Self::Page(it) => (&it.path, it.digest),
        }
    }

    pub fn lines(&self) -> usize {
        match self {
            Self::Source(it) => it.line_count as usize + 5,
            Self::Page(it) => it.page.text.len() / 40 + 5,
        }
    }

    /// Each passage with the terms of its text, its name and the file's title. `None` if the file has just changed.
    pub fn passages(&self, project: &Project) -> Option<Vec<(Passage, [String; 3])>> {
        let (text, outline, title, is_prose) = match self {
            Self::Source(it) => {
                let about = it.document().map(|document| {
                    let title = document.title.as_deref().unwrap_or_default();
                    format!(
                        "{title} {} {}",
                        it.path.extension(),
                        document::kind_in_words(&it.path)
                    )
                });
                let path = format!(
                    "{}/{} {}",
                    it.path.folder_str(),
                    it.path.stem(),
                    about.unwrap_or_default()
                );
                let text = project.text(it)?;
                let pointer = Layout::is_agent_file(&it.path)
                    .then(|| scaffold::pointer_span(&text))
                    .flatten();
                let text = blanked(&text, pointer.clone());
                if pointer.is_some() && text.trim().is_empty() {
                    return Some(Vec::new());
                }
                (
                    text,
                    it.outline(),
                    path,
                    matches!(it.role, Role::Document | Role::Docs),
                )
            }
            Self::Page(it) => {
                let page = &it.page;
                let hidden = page
                    .footnotes
                    .iter()
                    .map(|it| it.span.clone())
                    .chain(page.block.iter().map(|it| it.span.clone()));
                let is_valid = page.frontmatter.error.is_none();
                let text = blanked(
                    &page.text,
                    hidden.chain(is_valid.then(|| page.frontmatter.span.clone())),
                );
                let labels = [
                    page.aliases(),
                    page.frontmatter.list("tags"),
                    page.frontmatter.list("description"),
                ]
                .concat()
                .join(" ");
                let mask = crate::base::secrets::mask;
                (
                    mask(&text).into_owned(),
                    None,
                    mask(&format!("{} {labels}", it.title())).into_owned(),
                    true,
                )
            }
        };
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let cuts = outline.map_or_else(
            || by_section(&lines, is_prose),
            |outline| by_definition(outline, &lines),
        );
        let is_typeset = self.key().0.extension().eq_ignore_ascii_case("pdf");
        let mut title = Some(words::terms(&title, is_prose));
        let indexed = cuts.into_iter().filter_map(|(span, definition, name)| {
            let text = lines
                .get(span.first as usize - 1..span.last as usize)?
                .concat();
            let terms = words::terms(
                &if is_typeset {
                    words::with_joined(text)
                } else {
                    text
                },
                is_prose,
            );
            let passage = Passage {
                lines: span,
                definition,
                length: terms.bytes().filter(|byte| *byte == b' ').count() as u32,
            };
            (passage.length > 0 || (title.is_some() && span.last as usize == lines.len())).then(
                || {
                    (
                        passage,
                        [
                            terms,
                            words::terms(&name, false),
                            title.take().unwrap_or_default(),
                        ],
                    )
                },
            )
        });
        Some(indexed.collect())
    }
}

/// `text` with only the line breaks of `spans`.
fn blanked(text: &str, spans: impl IntoIterator<Item = std::ops::Range<usize>>) -> String {
    crate::page::markup::spliced(
        text,
        spans
            .into_iter()
            .map(|span| (span.clone(), "\n".repeat(text[span].matches('\n').count())))
            .collect(),
    )
}

/// Each line goes to the innermost function or type that holds it, with the comment above.
fn by_definition(outline: &Outline, lines: &[&str]) -> Vec<Cut> {
    let mut owners: Vec<Option<u32>> = vec![None; lines.len()];
    for (index, definition) in (0..).zip(&outline.definitions) {
        let parent = definition
            .parent
            .and_then(|index| outline.definitions.get(index as usize));
        let is_minor = definition.kind == Kind::Field
            || (definition.kind == Kind::Constant && parent.is_some())
            || parent.is_some_and(|it| it.kind.is_callable() && it.lines.count() < LONGEST_CODE);
        let (first, last) = (
            (definition.lines.first as usize - 1).min(lines.len()),
            (definition.lines.last as usize).min(lines.len()),
        );
        if !is_minor {
            let is_comment = |line: &&&str| {
                line.trim_start().starts_with(['/', '*', '#'])
                    && !line.starts_with("//!")
                    && !line.starts_with("#include")
                    && !line.starts_with("#define")
            };
            owners[first
                - lines[..first]
                    .iter()
                    .rev()
                    .take(400)
                    .take_while(is_comment)
                    .count()..last.max(first)]
                .fill(Some(index));
        }
    }
    let (mut cuts, mut first) = (Vec::new(), 1);
    for run in owners.chunk_by(|a, b| a == b).flat_map(|run| {
        run.chunks(
            run.len()
                .div_ceil(run.len().div_ceil(LONGEST_CODE as usize)),
        )
    }) {
        let span = Lines::new(first, first + run.len() as u32 - 1);
        let definition = run[0].and_then(|index| outline.definitions.get(index as usize));
        let name = definition
            .filter(|it| {
                it.kind != Kind::Extension && (span.contains(it.line) || it.kind.is_callable())
            })
            .map(|it| it.name().to_owned());
        cuts.push((span, run[0], name.unwrap_or_default()));
        first = span.last + 1;
    }
    cuts
}

fn by_section(lines: &[&str], is_prose: bool) -> Vec<Cut> {
    let (mut cuts, mut in_fence, mut bytes) = (Vec::<Cut>::new(), false, 0);
    for (number, line) in (1..).zip(lines) {
        in_fence ^= line.starts_with("```");
        let is_rule = |line: &str| {
            line.trim_end().len() > 2
                && ['=', '-', '~', '^']
                    .iter()
                    .any(|mark| line.trim_end().chars().all(|c| c == *mark))
        };
        let is_heading = is_prose
            && !in_fence
            && line.contains(char::is_alphanumeric)
            && ((line.starts_with('#') && line.trim_start_matches('#').starts_with(' '))
                || lines.get(number as usize).is_some_and(|next| is_rule(next)));
        let longest = if is_prose {
            LONGEST_PROSE
        } else {
            LONGEST_CODE
        };
        match cuts.last_mut() {
            Some((span, ..))
                if !is_heading
                    && span.count() < longest * 2
                    && ((span.count() < longest && bytes < 4_000) || !line.trim().is_empty()) =>
            {
                (span.last, bytes) = (number, bytes + line.len())
            }
            last => {
                let name = if is_heading {
                    (*line).to_owned()
                } else {
                    last.map(|(.., name)| name.clone()).unwrap_or_default()
                };
                cuts.push((Lines::one(number), None, name));
                bytes = line.len();
            }
        }
    }
    cuts
}
