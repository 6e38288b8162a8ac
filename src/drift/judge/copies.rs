//! Declarations that a doc copied from the code, and that the code has since left behind.
//!
//! A block counts as a copy only if the code once was just so. An example or an abridgement never was.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::shape::{Difference, Shape};
use super::{Judge, Removal, Site};
use crate::base::{Digest, Lines, RelPath};
use crate::code::{self, Language, lexical};
use crate::drift::mentions::{Kind, Name, Snippet, indent};
use crate::drift::vocabulary::Key;
use crate::drift::{Doc, Drift, Fate};
use crate::model::{ObjectId, Role, Source, Symbol};

/// A name that more files define is too common to tell which one a doc means.
const MAX_ORIGINALS: usize = 4;
/// With fewer members or parameters, an example can match by chance.
const MIN_SIZE: usize = 2;
/// A tag may stand above the line that closes its comment.
const MARK_LINES: u32 = 2;

/// A definition that a block may be a copy of.
struct Original<'a> {
    path: &'a RelPath,
    language: Language,
    copy: Shape,
    difference: Difference,
}

impl Judge<'_> {
    pub(super) fn outdated_copies(&self, doc: Doc, snippet: &Snippet) -> Vec<Drift> {
        let mut found = Vec::new();
        for name in &snippet.declared {
            let is_outermost = |symbol: &Symbol| {
                symbol.source.role == Role::Code && symbol.definition.parent.is_none()
            };
            let symbols = self.project.symbols_named(name).filter(is_outermost);
            let mut files = Vec::from_iter(symbols.map(|symbol| &symbol.source.path));
            files.dedup();
            // With no history, only an edit can be shown to have outdated a copy.
            let can_tell = self.ledger.has_history()
                || self.may_guess
                || files.iter().any(|path| self.change.has_written(path));
            let outdated = match files[..] {
                [] => self.removed_original(doc, snippet, name),
                _ if can_tell => self.changed_original(snippet, name, &files),
                _ => None,
            };
            if let Some((copy, removal)) = outdated {
                found.push(removal.at(doc, snippet.first_line + copy.line - 1, &copy.qualified));
            }
        }
        found
    }

    fn removed_original(
        &self,
        doc: Doc,
        snippet: &Snippet,
        name: &str,
    ) -> Option<(Shape, Removal)> {
        // An example that calls what it declares needs no original.
        let is_called = snippet.text.matches(&format!("{name}(")).count() > 1;
        if !self.was_lost(Key::word(name)) || is_called {
            return None;
        }
        let mention = Name {
            text: name.into(),
            kind: Kind::Identifier("".into()),
            is_in_block: true,
            is_plain: false,
        };
        let removal = self.dead_identifier(doc, "", &mention)?;
        let language = Language::of_extension(removal.source.extension())?;
        let copy = self
            .copy(snippet, name, language)
            .filter(|copy| copy.size() >= MIN_SIZE)?;
        let old_text = self.text_at(removal.before?, &removal.source)?;
        let originals = self.shapes(&declarations(&old_text, name), language);
        let was_so = originals
            .iter()
            .any(|original| copy.compare(original).removed.is_empty());
        let line = snippet.text.lines().nth(copy.line as usize - 1)?;
        (was_so && self.is_meant(doc, &mention, line, &removal)).then_some((copy, removal))
    }

    fn changed_original(
        &self,
        snippet: &Snippet,
        name: &str,
        files: &[&RelPath],
    ) -> Option<(Shape, Removal)> {
        let originals: Vec<Original> = files
            .iter()
            .filter_map(|path| self.original(snippet, name, path))
            .take(MAX_ORIGINALS + 1)
            .collect();
        if originals.len() > MAX_ORIGINALS {
            return None;
        }
        let mut original =
            (originals.into_iter()).min_by_key(|original| original.difference.len())?;
        let Original {
            copy, difference, ..
        } = &mut original;
        let is_abridged =
            snippet.text.lines().any(is_ellipsis) || difference.added.len() > copy.size();
        if is_abridged {
            difference.added.clear();
        }
        // Any example may have an `add(x, y)`, which still fits if the project's has only grown.
        let is_everyday = copy.qualified.chars().all(char::is_lowercase);
        let may_be_made_up =
            copy.size() < MIN_SIZE || (is_everyday && difference.removed.is_empty());
        if difference.is_empty() || may_be_made_up {
            return None;
        }
        let removal = self
            .change(&original)
            .or_else(|| self.guess_change(&original))?;
        Some((original.copy, removal))
    }

    fn original<'a>(
        &self,
        snippet: &Snippet,
        name: &str,
        path: &'a RelPath,
    ) -> Option<Original<'a>> {
        let source = self.project.source(path.as_str())?;
        let language = source.language()?;
        let copy = self.copy(snippet, name, language)?;
        let actual = Shape::all(source.outline()?, |definition| {
            // The members of an alias are not known.
            definition.qualified == copy.qualified && definition.kind != code::Kind::Alias
        });
        let mut difference = nearest(&copy, &actual)?;
        (difference.added).retain(|member| !self.is_internal(source, &copy.qualified, member));
        Some(Original {
            path,
            language,
            copy,
            difference,
        })
    }

    /// Docs rightly leave out such a member.
    fn is_internal(&self, source: &Source, owner: &str, member: &str) -> bool {
        let member = format!("{owner}.{member}");
        let key = Digest::of_value(&(source.digest, &member));
        let find = || {
            let line = source.outline()?.named(&member).pop()?.line;
            let above = Lines::new(line.saturating_sub(MARK_LINES).max(1), line);
            let text = self.project.text(source)?;
            let is_marked = above
                .of(&text)
                .any(|(_, line)| lexical::marks_internal(line));
            Some(self.caches.counts.put(key, usize::from(is_marked)))
        };
        self.caches
            .counts
            .get(key)
            .or_else(find)
            .is_some_and(|count| *count > 0)
    }

    fn copy(&self, snippet: &Snippet, name: &str, language: Language) -> Option<Shape> {
        if snippet
            .language
            .is_some_and(|tagged| tagged.family() != language.family())
        {
            return None;
        }
        let shapes = self.shapes(&snippet.text, language);
        shapes.iter().find(|shape| shape.name() == name).cloned()
    }

    fn shapes(&self, text: &str, language: Language) -> Arc<Vec<Shape>> {
        let parse = || Shape::all(&language.outline(text), |_| true);
        self.caches
            .shapes
            .get_or(Digest::of_value(&(text, language)), parse)
    }

    /// The step after which the code was no longer as the doc has it.
    fn change(&self, original: &Original) -> Option<Removal> {
        let Original {
            path,
            copy,
            difference,
            ..
        } = original;
        let latest = Site {
            path,
            span: None,
            older: self.change.base?,
        };
        let question = (
            copy,
            &difference.added,
            &difference.removed,
            self.ledger.spans.len(),
            self.ledger.mainline.first(),
        );
        let blob = self.project.source(path.as_str())?.digest;
        let change = self
            .change
            .has_written(path)
            .then_some((latest.older, self.change.digest));
        let key = Digest::of_value(&(question, path, blob, change));
        let find = || {
            let (added, removed) = (difference.added.clone(), difference.removed.clone());
            if !added.is_empty()
                && let Some(step) = self.step_from_copy(original, latest, true)
            {
                return Some(step.removal(path, Fate::Changed { added, removed }));
            }
            if removed.is_empty() {
                return None;
            }
            let fate = Fate::Changed {
                added: Vec::new(),
                removed,
            };
            Some(
                self.step_from_copy(original, latest, false)?
                    .removal(path, fate),
            )
        };
        Arc::unwrap_or_clone(self.caches.removals.get_or(key, find))
    }

    /// From the latest version that had all that the copy has and, if it `is_whole`, no more.
    fn step_from_copy(
        &self,
        original: &Original,
        latest: Site,
        is_whole: bool,
    ) -> Option<super::step::Step<'_>> {
        let Original {
            path,
            copy,
            language,
            ..
        } = original;
        let past = &self.caches.past;
        let known: RefCell<FxHashMap<ObjectId, bool>> = RefCell::default();
        let matches = |blob| {
            *known.borrow_mut().entry(blob).or_insert_with(|| {
                let text = past.read(blob).map(|blob| blob.text).unwrap_or_default();
                let difference = nearest(
                    copy,
                    &self.shapes(&declarations(&text, copy.name()), *language),
                );
                difference.is_some_and(|found| {
                    found.removed.is_empty() && (!is_whole || found.added.is_empty())
                })
            })
        };
        let earlier = self.ledger.spans.iter().map(|(span, _)| Site {
            span: Some(*span),
            older: self.ledger.mainline[span.older],
            ..latest
        });
        let mut versions = [latest]
            .into_iter()
            .chain(earlier)
            .map_while(|site| Some((site, past.object_at(site.older, path)?)));
        let (site, _) = versions.find(|(_, blob)| matches(*blob))?;
        // The declaration alone may parse otherwise than it does in its file.
        let is_real = site.span.is_some() || self.change.has_written(path);
        is_real.then(|| self.step(site, matches))
    }

    /// With no history, an interface that is nearly the same is taken for a copy.
    fn guess_change(&self, original: &Original) -> Option<Removal> {
        let Original {
            path,
            copy,
            difference,
            ..
        } = original;
        let is_near = copy.is_interface && copy.size() >= MIN_SIZE * difference.len();
        let fate = Fate::Changed {
            added: difference.added.clone(),
            removed: difference.removed.clone(),
        };
        (self.may_guess && is_near).then(|| Removal::guessed((*path).clone(), fate))
    }
}

/// The least difference from any of the overloads of the copy's name.
fn nearest(copy: &Shape, actual: &[Shape]) -> Option<Difference> {
    let overloads = actual
        .iter()
        .filter(|shape| shape.qualified == copy.qualified);
    overloads
        .map(|shape| copy.compare(shape))
        .min_by_key(Difference::len)
}

/// The outermost declarations of a name. They change far less often than their file, and are quicker to parse.
fn declarations(text: &str, name: &str) -> String {
    let mut is_inside = false;
    let mut declarations = String::new();
    for line in text.lines() {
        if indent(line) == 0 && line.starts_with(|c: char| c.is_alphabetic() || c == '@') {
            is_inside = line.contains(name) && lexical::declared_name(line) == Some(name);
        }
        if is_inside {
            declarations.extend([line, "\n"]);
        }
    }
    declarations
}

/// Whether a line says that something is left out.
fn is_ellipsis(line: &str) -> bool {
    let words = line.trim_matches([' ', '\t', '/', '#', '*', ',']);
    let is_comment = line.trim_start().starts_with(['/', '#']);
    words == "..." || words.contains('…') || (is_comment && words.starts_with("..."))
}
