//! What a doc names, as far as its text alone tells.

mod blocks;
mod exempt;
mod names;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

pub use blocks::indent;
pub use exempt::SILENCER;
pub use names::{field_names, is_compound, is_distinctive};

use self::blocks::{Block, Shape};
use self::exempt::Silenced;
use super::finding::last_part;
use super::vocabulary::{self, Key};
use crate::base::text::{LineIndex, pattern};
use crate::code::{Language, lexical};
use crate::manifest::tasks::Runner;
use crate::page::sentences;

/// Blocks that show what a program prints or what changed, and not what to write.
const OUTPUT_TAGS: [&str; 4] = ["diff", "patch", "log", "pytb"];
const MAX_COPY_LINES: usize = 300;

static SPAN_OR_LINK: LazyLock<Regex> = LazyLock::new(|| {
    let code = r"``[^`]+``|`[^`]+`_?|<code>[^<]+</code>";
    let link = r#"\]\(<?[^() >\n]+|(?:src|href)="[^"]+"|(?m:^ *\[[^\]^`]+\]: +[!-~]+)"#;
    pattern(&format!(r"{code}|{link}|https?://[^ \n<>()\]\x22`]+"))
});

#[derive(Default, Serialize, Deserialize)]
pub struct Mentions {
    pub names: Vec<Mention>,
    pub snippets: Vec<Snippet>,
    /// The lines of its examples that import something, each once.
    pub imports: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Mention {
    pub name: Name,
    pub lines: Vec<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Name {
    pub text: SmolStr,
    pub kind: Kind,
    /// It stands in a block of code, where much is made up for the example.
    pub is_in_block: bool,
    /// It is not marked as code, and so may be a product's name or a term.
    pub is_plain: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Path,
    /// The target of a link, from the doc's folder.
    Link,
    /// A path in the address of a repository, which is given as `owner/name`.
    Address(SmolStr),
    /// With what stands before it, as `a.b`, or nothing.
    Identifier(SmolStr),
    /// The name has its dashes.
    Flag,
    Task {
        runner: Runner,
        is_explicit: bool,
    },
}

/// A block of code that declares something.
#[derive(Serialize, Deserialize)]
pub struct Snippet {
    pub first_line: u32,
    pub language: Option<Language>,
    pub text: String,
    /// The names that its outermost lines declare.
    pub declared: Vec<SmolStr>,
}

#[derive(Default)]
struct Collector<'a> {
    silenced: Vec<Silenced<'a>>,
    lines: FxHashMap<Name, Vec<u32>>,
    /// What the doc's own examples define.
    own: FxHashSet<String>,
    snippets: Vec<Snippet>,
    imports: BTreeSet<String>,
}

impl Name {
    /// Those whose loss can make it false.
    pub fn keys(&self) -> Vec<Key> {
        let text = self.text.as_str();
        match self.kind {
            Kind::Path | Kind::Link | Kind::Address(_) => vec![Key::path_part(last_part(text))],
            Kind::Identifier(_) => vec![Key::word(text), Key::path_part(text)],
            Kind::Task { runner, .. } => vec![Key::task(runner, text)],
            Kind::Flag => {
                let name = text.trim_start_matches('-');
                let [snake, camel] = field_names(name);
                vec![Key::flag(name), Key::word(&snake), Key::word(&camel)]
            }
        }
    }
}

impl Mentions {
    pub fn named_keys(&self) -> impl Iterator<Item = Key> {
        self.names.iter().flat_map(|mention| mention.name.keys())
    }

    /// Those of what its snippets declare.
    pub fn declared_keys(&self) -> impl Iterator<Item = Key> {
        let declared = self.snippets.iter().flat_map(|snippet| &snippet.declared);
        declared.map(|name| Key::word(name))
    }

    pub fn of(text: &str, is_markdown: bool) -> Self {
        let lines: Vec<&str> = text.lines().collect();
        let blocks = blocks::blocks(&lines, is_markdown);
        let mut collector = Collector {
            silenced: Silenced::all(&lines, &blocks),
            ..Collector::default()
        };
        let mut past_section = None;
        let mut follows_past = false;
        for block in &blocks {
            if let Shape::Heading(level) = block.shape
                && past_section.is_none_or(|outer| level <= outer)
            {
                past_section = exempt::is_past_heading(block.lines[0]).then_some(level);
            }
            // What a sentence about the past introduces is about the past too.
            follows_past &=
                matches!(block.shape, Shape::Code(_)) || blocks::starts_item(block.lines[0]);
            if past_section.is_some() || follows_past {
                continue;
            }
            match block.shape {
                Shape::Code(tag) => collector.code(block, tag),
                Shape::Heading(_) => collector.heading(block),
                Shape::Prose => follows_past = collector.prose(block),
            }
        }
        collector.finish()
    }
}

impl Collector<'_> {
    /// In a reference, a heading is often a name and no more.
    fn heading(&mut self, block: &Block) {
        let title = block.lines[0].trim_matches(['#', ' ']);
        if !title.contains([' ', '`']) {
            names::in_title(title, &mut |name| self.add(block.first_line, name));
        }
        self.prose(block);
    }

    /// Returns whether it ends by introducing something of the past.
    fn prose(&mut self, block: &Block) -> bool {
        let mut has_directive = false;
        for (line, number) in block.lines.iter().zip(block.first_line..) {
            if let Some((_, argument)) = blocks::directive(line) {
                names::in_directive(argument, &mut |name| self.add(number, name));
                has_directive = true;
            }
        }
        if has_directive {
            return false;
        }
        let text = block.lines.join("\n");
        let index = LineIndex::new(&text);
        let mut spans = sentences(&text);
        // A row is one statement, and so is an entry that goes on to say "Deprecated."
        let is_label = |span: &Range<usize>| exempt::is_past_label(&text[span.clone()]);
        if text.trim_start().starts_with('|') || spans.iter().any(is_label) {
            spans.splice(.., Some(0..text.len()));
        }
        let mut named = Vec::new();
        for span in &spans {
            let sentence = &text[span.clone()];
            in_sentence(sentence, &mut |offset, name| named.push((offset, name)));
            if !named.is_empty() && exempt::is_past_sentence(sentence) {
                named.clear();
            }
            for (offset, name) in named.drain(..) {
                self.add(block.first_line + index.line(span.start + offset) - 1, name);
            }
        }
        let last = spans.pop().unwrap_or_default();
        text.trim_end().ends_with(':') && exempt::is_past_sentence(&text[last])
    }

    fn code(&mut self, block: &Block, tag: &str) {
        let is_traceback = |line: &&str| line.trim_start().starts_with("Traceback (");
        if OUTPUT_TAGS.contains(&tag) || block.lines.iter().any(is_traceback) {
            return;
        }
        let has_prompt = |line: &str| line.trim_start().starts_with("$ ");
        let is_session = block.lines.iter().any(|line| has_prompt(line));
        let (mut follows_past, mut is_continued) = (false, false);
        for (line, number) in block.lines.iter().zip(block.first_line..) {
            // A command prints the paths of whatever it was run on.
            let is_printed = is_session && !has_prompt(line) && !is_continued;
            is_continued = !is_printed && line.trim_end().ends_with('\\');
            let line = line.trim().trim_start_matches(">>> ").trim_start();
            let code = lexical::code_lines(line)
                .next()
                .map_or("", |code| code.text);
            let comment = line.strip_prefix(code).filter(|rest| !rest.is_empty());
            let is_past = comment.is_some_and(exempt::is_past_sentence);
            self.own.extend(defined_name(code).map(str::to_owned));
            if code.contains("--") {
                self.own.extend(declared_flags(code).map(str::to_owned));
            }
            if lexical::is_import(code) {
                self.imports.insert(code.to_owned());
            }
            // No statement or command starts with two numbers, as logs and tables do.
            let mut start = line.split_ascii_whitespace().take(2);
            let is_output = start.all(|word| word.starts_with(|c: char| c.is_ascii_digit()));
            if !is_past && !follows_past && !is_output {
                names::in_code(code, true, &mut |name| {
                    if !is_printed || name.kind != Kind::Path {
                        self.add(number, name);
                    }
                });
            }
            follows_past = (follows_past && !line.is_empty()) || (is_past && code.is_empty());
        }
        self.snippet(block, tag);
    }

    fn snippet(&mut self, block: &Block, tag: &str) {
        let language = Language::of_tag(tag);
        if block.lines.len() > MAX_COPY_LINES || (language.is_none() && !tag.is_empty()) {
            return;
        }
        let filled = block.lines.iter().filter(|line| !line.trim().is_empty());
        let margin = filled
            .map(|line| line.len() - line.trim_ascii_start().len())
            .min();
        let lines = block
            .lines
            .iter()
            .map(|line| line.get(margin.unwrap_or(0)..).unwrap_or(""));
        let declared: Vec<SmolStr> = (lines.clone().zip(block.first_line..))
            .filter(|(line, _)| blocks::indent(line) == 0)
            .filter_map(|(line, number)| Some((lexical::declared_name(line)?, number)))
            .filter(|(name, number)| !self.is_silenced(*number, name))
            .map(|(name, _)| name.into())
            .collect();
        if !declared.is_empty() {
            self.snippets.push(Snippet {
                first_line: block.first_line,
                language,
                text: lines.flat_map(|line| [line, "\n"]).collect(),
                declared,
            });
        }
    }

    fn is_silenced(&self, line: u32, name: &str) -> bool {
        self.silenced
            .iter()
            .any(|silenced| silenced.covers(line, name))
    }

    fn add(&mut self, line: u32, name: Name) {
        if self.is_silenced(line, &name.text) {
            return;
        }
        let lines = self.lines.entry(name).or_default();
        if lines.last() != Some(&line) {
            lines.push(line);
        }
    }

    fn finish(self) -> Mentions {
        let is_own = |name: &Name| {
            matches!(
                name.kind,
                Kind::Identifier(_) | Kind::Task { .. } | Kind::Flag
            ) && self.own.contains(name.text.as_str())
        };
        let names = self.lines.into_iter().filter(|(name, _)| !is_own(name));
        Mentions {
            names: names.map(|(name, lines)| Mention { name, lines }).collect(),
            snippets: self.snippets,
            imports: self.imports.into_iter().collect(),
        }
    }
}

/// What a line of an example gives a name to. A name in capitals that it sets is the program's.
fn defined_name(code: &str) -> Option<&str> {
    if let Some(name) = lexical::declared_name(code) {
        // A bare signature shows what the project has.
        return (!lexical::is_signature(code, name)).then_some(name);
    }
    if let Some(name) = lexical::loop_variable(code) {
        return Some(name);
    }
    let (name, value) = code.split_once(" = ")?;
    let is_variable = vocabulary::words(name).eq([name])
        && name.contains(|c: char| c.is_ascii_lowercase())
        && value.contains('(');
    is_variable.then_some(name)
}

/// The flags that a line of an example declares for a program of its own.
fn declared_flags(code: &str) -> impl Iterator<Item = &str> {
    vocabulary::tokens(code).filter_map(|(at, token)| {
        let before = code[..at].strip_suffix(['"', '\''])?;
        let is_declared =
            token.starts_with("--") && before.contains('(') && lexical::tells_of_flag(before);
        is_declared.then_some(token)
    })
}

/// Visits each name with its offset.
fn in_sentence(sentence: &str, visit: &mut dyn FnMut(usize, Name)) {
    let mut plain_start = 0;
    for whole in SPAN_OR_LINK.find_iter(sentence) {
        names::in_plain_text(
            &sentence[plain_start..whole.start()],
            &mut |offset, name| {
                visit(plain_start + offset, name);
            },
        );
        plain_start = whole.end();
        let mut visit = |name| visit(whole.start(), name);
        let (before, text) = (&sentence[..whole.start()], whole.as_str());
        if text.starts_with('`') {
            let code = text.trim_end_matches('_').trim_matches('`');
            in_span(before, code, text.ends_with('_'), &mut visit);
        } else if let Some(code) = text.strip_prefix("<code>") {
            in_span(before, code.trim_end_matches("</code>"), false, &mut visit);
        } else {
            names::in_link(link_target(text), &mut visit);
        }
    }
    names::in_plain_text(&sentence[plain_start..], &mut |offset, name| {
        visit(plain_start + offset, name);
    });
}

/// Of `](target`, `href="target"`, `[label]: target` or a bare address.
fn link_target(link: &str) -> &str {
    if let Some(target) = link.strip_prefix("](") {
        return target.trim_start_matches('<');
    }
    if link.starts_with(['[', ' ']) {
        return link.rsplit(' ').next().unwrap_or(link);
    }
    link.split('"').nth(1).unwrap_or(link)
}

/// `before` may end with a role, such as `:func:`. With one, or as a link, `code` may be `title <target>`.
fn in_span(before: &str, code: &str, is_link: bool, visit: &mut dyn FnMut(Name)) {
    let role = before
        .strip_suffix([':', '}'])
        .and_then(|rest| rest.rsplit_once([':', '{']));
    let role = role
        .map(|(_, role)| role)
        .filter(|role| !role.contains(' '));
    let target = code
        .strip_suffix('>')
        .and_then(|rest| rest.rsplit_once('<'));
    match (role, target) {
        (Some("ref" | "doc" | "term" | "math" | "ticket" | "issue" | "pypi"), _) => {}
        (Some(_), Some((_, target))) => names::in_code(target, false, visit),
        (_, Some((_, target))) if is_link => names::in_link(target, visit),
        _ if is_link => {}
        _ if code.contains('\n') => names::in_code(&code.replace('\n', " "), false, visit),
        _ => names::in_code(code, false, visit),
    }
}
