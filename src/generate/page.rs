//! Rebuilds a page that a model wrote from the parts that pass: headings, cited statements in
//! paragraphs, lists and tables, examples that were copied, and diagrams whose names exist.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

use super::vetting::{cited_targets, defuse_markup, page_links, safe_text, why_dropped};
use crate::authoring::diagrams;
use crate::base::text::{clip, fenced, list, one_line, pattern};
use crate::evidence::Target;
use crate::page::{MAX_GUIDING_WORDS, Page, Section, Span, Statement, markup};
use crate::snapshot::Snapshot;

const MAX_LEAD_IN_WORDS: usize = 16;
/// A sentence that starts so speaks of the page, and not of the project.
const GUIDING_OPENINGS: [&str; 3] = ["This page ", "This section ", "The diagram "];
/// A shorter line of an example is mostly brackets.
const MIN_CHECKED_LINE_BYTES: usize = 6;

static BULLET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\s*)(?:[-*+]|(\d+)[.)])\s+$"));
static TABLE_RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*\|[\s:|-]*-[\s:|-]*$"));
static DIAGRAM_KIND: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(flowchart|graph|sequenceDiagram|stateDiagram)\b"));
/// What would make a diagram link, load or run anything.
static ACTIVE_CONTENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?mi)(^|;)\s*(click|links?)\s|%%|@\{|(^|;)\s*(style|classDef|linkStyle|rect|box)\s.*url\(|<(a|img|script|style|svg|iframe)\b|<\w+\s+\w+\s*=",
    )
});
static UNQUOTED_LABEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^([^"]*?\w)\[([^\["(\]][^\]"]*)\]"#));

#[derive(Default)]
pub struct VettedPage {
    blocks: Vec<Block>,
    /// A footnote's number is its position here, from 1.
    targets: Vec<Target>,
    /// The number of cited statements.
    pub kept: usize,
    /// What the model may correct: the faults of footnotes and of diagrams.
    pub problems: Vec<String>,
    /// For the user, why each part was dropped.
    pub dropped: Vec<String>,
    /// Where each statement ends that was dropped for citing nothing.
    pub uncited: Vec<usize>,
}

struct Block {
    kind: Kind,
    text: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Heading(u8),
    Paragraph,
    Item { is_numbered: bool, is_nested: bool },
    TableHead,
    TableRow,
    Code,
}

enum Part<'a> {
    Heading(&'a Section),
    Code(Span),
    Statement(&'a Statement),
}

/// An example must be a copy of something in `shown`, which is all that the model was shown.
pub fn vet_page(snapshot: &Snapshot, text: &str, shown: &str) -> VettedPage {
    let page = Page::parse(text.to_owned());
    let mut parts = Vec::new();
    parts.extend(
        page.sections
            .iter()
            .map(|it| (it.span.start, Part::Heading(it))),
    );
    parts.extend(
        page.statements
            .iter()
            .map(|it| (it.span.start, Part::Statement(it))),
    );
    let code = markup::code_block_spans(text).into_iter();
    parts.extend(code.map(|span| (span.start, Part::Code(span))));
    parts.sort_by_key(|(start, _)| *start);

    let mut vetted = VettedPage::default();
    let mut previous_end = None;
    for (_, part) in parts {
        match part {
            // The page has its title already.
            Part::Heading(section) if section.level == 1 && vetted.blocks.is_empty() => {}
            Part::Heading(section) => {
                let line = text[section.span.start..]
                    .lines()
                    .next()
                    .unwrap_or_default();
                // Marks that close a heading follow a space, unlike that of `C#`.
                let line = line.trim();
                let unclosed = line.trim_end_matches('#').strip_suffix(' ');
                let title = defuse_markup(unclosed.unwrap_or(line));
                vetted.start(Kind::Heading(section.level.max(2)), title);
                previous_end = None;
            }
            Part::Code(span) => {
                let block = &text[span];
                match vet_code(snapshot, block, shown) {
                    Ok(code) => vetted.start(Kind::Code, code),
                    Err(problem) => {
                        if is_diagram(block) {
                            vetted.problems.push(problem.to_string());
                        }
                        vetted.dropped.push(problem.to_string());
                    }
                }
                previous_end = None;
            }
            Part::Statement(statement) => {
                if let Some(kind) = block_started_by(text, statement, previous_end) {
                    vetted.start(kind, String::new());
                }
                vetted.add_statement(snapshot, &page, statement);
                previous_end = Some(statement.span.end);
            }
        }
    }
    vetted
}

/// `None` if the statement goes on with the block of the one before.
fn block_started_by(
    text: &str,
    statement: &Statement,
    previous_end: Option<usize>,
) -> Option<Kind> {
    let span = &statement.span;
    if statement.words.starts_with('|') {
        let next_line = text[span.end..].lines().nth(1).unwrap_or_default();
        let is_head = TABLE_RULE.is_match(next_line);
        return Some(if is_head {
            Kind::TableHead
        } else {
            Kind::TableRow
        });
    }
    let line_start = text[..span.start].rsplit('\n').next().unwrap_or_default();
    if let Some(bullet) = BULLET.captures(line_start) {
        return Some(Kind::Item {
            is_numbered: bullet.get(2).is_some(),
            is_nested: bullet[1].len() >= 2,
        });
    }
    let gap = previous_end.and_then(|end| text.get(end..span.start));
    let goes_on = gap.is_some_and(|gap| gap.matches('\n').count() < 2);
    (!goes_on).then_some(Kind::Paragraph)
}

fn vet_code(snapshot: &Snapshot, block: &str, shown: &str) -> Result<String> {
    let mut lines: Vec<&str> = block.lines().collect();
    let opening = lines.remove(0);
    lines.pop_if(|last| last.trim().chars().all(|c| c == '`' || c == '~'));
    let indent = &opening[..opening.len() - opening.trim_start().len()];
    for line in &mut lines {
        *line = line.strip_prefix(indent).unwrap_or(line);
    }
    let language = opening.rsplit(['`', '~']).next().unwrap_or_default().trim();
    if language == "mermaid" {
        return vet_diagram(snapshot, &lines);
    }

    let shown = one_line(shown);
    let checked = lines
        .iter()
        .map(|line| one_line(line.trim().trim_start_matches(['$', '>', '+'])));
    let checked = Vec::from_iter(checked.filter(|line| line.len() >= MIN_CHECKED_LINE_BYTES));
    let copied = checked.iter().filter(|line| shown.contains(line.as_str()));
    ensure!(
        !checked.is_empty() && copied.count() * 3 >= checked.len() * 2,
        "the example \"{}\" is no copy of the material",
        clip(&checked.join(" "), 60)
    );
    // Obsidian runs the blocks of some languages, and those have longer names.
    let is_plain = language.len() <= 10
        && language.chars().all(char::is_alphanumeric)
        && !language.starts_with("dataview");
    Ok(fenced(
        if is_plain { language } else { "" },
        &lines.join("\n"),
    ))
}

fn vet_diagram(snapshot: &Snapshot, lines: &[&str]) -> Result<String> {
    let is_drawing = |line: &&str| !line.trim().is_empty() && !line.trim().starts_with("%%");
    let mut lines = Vec::from_iter(lines.iter().copied().filter(is_drawing).map(str::to_owned));
    let kind = lines.first().map(|line| line.trim().to_owned());
    let kind = kind.unwrap_or_default();
    ensure!(
        DIAGRAM_KIND.is_match(&kind) && !ACTIVE_CONTENT.is_match(&lines.join("\n")),
        "the diagram must be a plain flowchart or sequenceDiagram, with no link, tag or setting"
    );
    // These two slips keep Mermaid from drawing anything.
    for line in &mut lines {
        *line = if kind.starts_with("sequence") {
            line.trim_end_matches(';').replace(';', ",")
        } else {
            with_quoted_labels(line)
        };
    }
    let diagram = fenced("mermaid", &lines.join("\n"));
    let unknown = diagrams::unknown_names(&snapshot.project, &diagram);
    ensure!(
        unknown.is_empty(),
        "the diagram names {}, which the project does not have",
        list(&unknown, 8)
    );
    Ok(diagram)
}

/// `a[send()]` becomes `a["send()"]`.
fn with_quoted_labels(line: &str) -> String {
    let mut quoted = String::new();
    let mut rest = line;
    while let Some(found) = UNQUOTED_LABEL.captures(rest) {
        quoted += &format!("{}[\"{}\"]", &found[1], &found[2]);
        rest = &rest[found[0].len()..];
    }
    quoted + rest
}

/// The first diagram of a reply, with its fences.
pub fn diagram_span(text: &str) -> Option<Span> {
    let mut blocks = markup::code_block_spans(text).into_iter();
    blocks.find(|span| is_diagram(&text[span.clone()]))
}

fn is_diagram(block: &str) -> bool {
    let opening = block.lines().next().unwrap_or_default();
    opening.contains("mermaid")
}

/// Whether a statement only guides the reader, and so needs no citation: a lead-in, a label in bold,
/// a word on the page itself, or a pointer to another.
fn is_signpost(snapshot: &Snapshot, page: &Page, statement: &Statement) -> bool {
    let words = &statement.words;
    let length = words.split(' ').count();
    let is_label = words.ends_with(':') || (words.starts_with("**") && words.ends_with("**"));
    let is_on_page = GUIDING_OPENINGS.iter().any(|it| words.starts_with(it))
        && !words.contains(|c: char| c.is_ascii_digit());
    let is_pointer = !page_links(snapshot, page, statement).is_empty();
    (is_label && length <= MAX_LEAD_IN_WORDS)
        || ((is_on_page || is_pointer) && length <= MAX_GUIDING_WORDS)
}

impl VettedPage {
    fn start(&mut self, kind: Kind, text: String) {
        self.blocks.push(Block { kind, text });
    }

    fn add_statement(&mut self, snapshot: &Snapshot, page: &Page, statement: &Statement) {
        let is_head = self
            .blocks
            .last()
            .is_some_and(|it| it.kind == Kind::TableHead);
        let mut text = safe_text(snapshot, page, statement);
        let only_guides = statement.marks.is_empty() && is_signpost(snapshot, page, statement);
        if !is_head && !only_guides {
            if statement.marks.is_empty() {
                self.uncited.push(statement.span.end);
            }
            let targets = match cited_targets(snapshot, page, statement) {
                Ok(targets) => targets,
                Err(problem) => {
                    self.dropped.push(why_dropped(statement, &problem));
                    if !statement.marks.is_empty() {
                        self.problems.push(format!("{problem:#}"));
                    }
                    return;
                }
            };
            self.kept += 1;
            for target in targets {
                self.targets.push(target);
                text += &format!("[^{}]", self.targets.len());
            }
        }
        if let Some(block) = self.blocks.last_mut() {
            block.text = format!("{} {text}", block.text).trim().to_owned();
        }
    }

    /// The blocks that have something left, followed by their footnotes.
    pub fn markdown(&self) -> String {
        let mut blocks: Vec<&Block> = Vec::new();
        for block in self.blocks.iter().rev().filter(|it| !it.text.is_empty()) {
            let is_left_empty = match (block.kind, blocks.last().map(|next| next.kind)) {
                (Kind::Heading(level), Some(Kind::Heading(next))) => next <= level,
                (Kind::Heading(_), None) => true,
                (Kind::TableHead, next) => next != Some(Kind::TableRow),
                _ => false,
            };
            if !is_left_empty {
                blocks.push(block);
            }
        }

        let mut text = String::new();
        let mut previous = None;
        let mut number = 0;
        for Block { kind, text: words } in blocks.into_iter().rev() {
            let is_tight = matches!(
                (previous, kind),
                (Some(Kind::Item { .. }), Kind::Item { .. })
                    | (Some(Kind::TableHead | Kind::TableRow), Kind::TableRow)
            );
            text += if is_tight { "\n" } else { "\n\n" };
            if matches!(kind, Kind::Heading(_) | Kind::Paragraph) {
                number = 0;
            }
            text += &match *kind {
                Kind::Heading(level) => format!("{} {words}", "#".repeat(level.into())),
                Kind::Item {
                    is_nested: true, ..
                } if is_tight => format!("    - {words}"),
                Kind::Item {
                    is_numbered: true, ..
                } => {
                    number += 1;
                    format!("{number}. {words}")
                }
                Kind::Item { .. } => format!("- {words}"),
                Kind::TableHead => {
                    let columns = words.replace("\\|", "").split('|').count();
                    format!("| {words} |\n|{}", "---|".repeat(columns))
                }
                Kind::TableRow => format!("| {words} |"),
                Kind::Paragraph | Kind::Code => words.clone(),
            };
            previous = Some(*kind);
        }
        text = format!("{}\n\n", text.trim());
        for (number, target) in (1..).zip(&self.targets) {
            text += &format!("[^{number}]: {target}\n");
        }
        text
    }
}
