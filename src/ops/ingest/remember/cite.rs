//! What `cite` names: a target as a footnote has it, or whatever an answer prints as a reference.

use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use regex::Regex;

use crate::base::text::{clip, one_line, pattern};
use crate::base::{Lines, secrets};
use crate::code::Definition;
use crate::evidence::{Citation, Part, Target};
use crate::model::{Source, Symbol};
use crate::ops::{Reference, reference};
use crate::retrieval::names;
use crate::snapshot::Snapshot;

const MAX_TARGETS: usize = 20;
const MAX_TARGET_BYTES: usize = 2_000;
/// Looking a name up costs a little, and a fact has few that matter.
const MAX_NAMES: usize = 20;

/// What an answer prints before and after a reference.
static DECORATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:\[\^[^\]]*\]: |- |# )|(?: \{at: [^}]*\}| :\d+(?:-\d+)?| \(deprecated\))+$")
});
/// A place within a longer line: `path:12`, `path:12-30` or `path#Symbol`; or a commit's id at its start.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[^\s(`:#]+(?::\d+(?:-\d+)?|#[^\s,;)`]+)|^(?:git:)?[0-9a-f]{7,40}\b")
});
/// `path::Symbol` and `path:Symbol`, as test runners and people write it.
static COLON_SYMBOL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^([^\s:#]+\.\w+)::?([A-Za-z_]\S*)$"));

/// A word before a definition, where only `uses:` or `example:` may stand. The labels that answers
/// print have a capital and a space, as in `Tests: a.py#f`.
static UNKNOWN_PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"[A-Za-z][A-Za-z_-]+:[^\s:/\d]\S*[#.]",
        r"[a-z][a-z_-]+: \S+#",
        r"(?:use|usages?|used[-_ ]?by|examples|callers?):[^:]",
        r"(?:uses?|usages?|used[-_ ]?by|examples?) \S+#",
    ];
    pattern(&format!("^(?:{})", forms.join("|")))
});
/// What stands before `#`, if that is a file, and not a type as in `Client#fetch`.
static FILE_OF_SYMBOL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^([^#]*/[^#]*|[^#]+\.[a-z0-9]{1,6})#"));

/// A target that exists.
pub struct Evidence<'a> {
    pub target: Target,
    pub source: Option<&'a Source>,
    pub lines: Option<Lines>,
}

impl<'a> Evidence<'a> {
    /// The definition that it is, or lies in.
    pub fn definition(&self) -> Option<&'a Definition> {
        let outline = self.source?.outline()?;
        if let Some(symbol) = self.target.symbol() {
            return Definition::main(&outline.named(symbol));
        }
        let lines = self.lines?;
        let around = outline.enclosing_definition(lines.first)?;
        around.lines.contains(lines.last).then_some(around)
    }
}

/// Fails, with the remedy, if any reference names nothing.
pub fn resolve_all<'a>(snapshot: &'a Snapshot, typed: &[String]) -> Result<Vec<Evidence<'a>>> {
    let references: Vec<&str> = typed.iter().flat_map(|item| split(item)).collect();
    ensure!(
        references.len() <= MAX_TARGETS,
        "`cite` is over the limit of {MAX_TARGETS} targets: give those that the fact rests on most"
    );
    let mut all: Vec<Evidence> = Vec::new();
    for reference in references {
        let evidence = match resolve(snapshot, reference) {
            Ok(evidence) => evidence,
            Err(error) => bail!(
                "cannot cite `{}`, so nothing was written: {error:#}",
                clip(reference, 100)
            ),
        };
        if all.iter().all(|other| other.target != evidence.target) {
            all.push(evidence);
        }
    }
    Ok(all)
}

/// The file or definition that a fact names beyond doubt, for a fact that cites nothing.
pub fn named_in<'a>(snapshot: &'a Snapshot, fact: &str) -> Option<Evidence<'a>> {
    let code = fact.split_whitespace().filter(|word| is_code(word));
    code.map(bare).take(MAX_NAMES).find_map(|name| {
        let target = as_reference(snapshot, name).ok()?;
        // A reference is found even if it is spelled loosely, which suits only one that was meant as such.
        if !target.to_string().ends_with(name) {
            return None;
        }
        located(snapshot, &target).ok()
    })
}

/// A capital at its start says nothing, since any sentence has one.
fn is_code(word: &str) -> bool {
    let after_first: String = bare(word).chars().skip(1).collect();
    word.starts_with('`') || names::is_identifier(&after_first)
}

fn bare(word: &str) -> &str {
    word.trim_matches(['`', '(', ')', ',', '.', ';', ':', '"', '\''])
}

/// One item may list several addresses.
fn split(item: &str) -> Vec<&str> {
    let parts = item.split([',', ';', '\n']).map(str::trim);
    let parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
    let is_address =
        |part: &&str| *part == "user" || (part.contains(['.', '/']) && !part.contains([' ', '"']));
    if parts.iter().all(is_address) && !item.contains("://") {
        return parts;
    }
    vec![item]
}

fn resolve<'a>(snapshot: &'a Snapshot, typed: &str) -> Result<Evidence<'a>> {
    ensure!(
        typed.len() < MAX_TARGET_BYTES,
        "it is over the limit of 2,000 bytes: give path#Symbol, or a short quote"
    );
    ensure!(
        secrets::mask(typed) == typed && !secrets::is_masked(typed),
        "it seems to hold a key or token, which must not go into the wiki: leave that out"
    );
    let line = one_line(typed);
    let line = DECORATION.replace_all(&line, "");
    let line = Target::with_double_quotes(&line).unwrap_or_else(|| line.to_string());
    if let Some((prefix @ ("uses" | "example"), rest)) = line.split_once(':') {
        return resolve_prefixed(snapshot, prefix, rest.trim());
    }
    ensure!(
        !has_unknown_prefix(snapshot, &line),
        "that prefix is unknown: write uses:path#Symbol for who uses it, example:path#Symbol for \
         its signature alone, or no prefix"
    );
    let line = COLON_SYMBOL.replace(&line, "$1#$2");
    let exact = resolve_exactly(snapshot, &line);
    // A quote that is not there must be refused, and not dropped.
    let quotes_a_source = Target::parse(&line).is_ok_and(|target| {
        let is_address = match target.path() {
            Some(path) => !path.as_str().contains(' '),
            // After `path:12`, an answer prints the line itself, which may end in a string.
            None => PLACE
                .find(&line)
                .is_none_or(|place| place.as_str().contains('#')),
        };
        is_address && line.ends_with(['"', '”'])
    });
    if exact.is_err()
        && !quotes_a_source
        && let Some(place) = PLACE.find(&line)
        && place.len() < line.len()
    {
        let after = line[place.end()..].trim_start();
        ensure!(
            !(place.as_str().contains('#') && after.starts_with(['"', '“', '\'', '‘'])),
            "the quote cannot be read: write path#Symbol \"some words\", and nothing else"
        );
        return resolve_exactly(snapshot, place.as_str()).or(exact);
    }
    exact
}

fn has_unknown_prefix(snapshot: &Snapshot, line: &str) -> bool {
    UNKNOWN_PREFIX.is_match(line)
        && match Target::parse(line) {
            Ok(Target::Source { path, .. }) => snapshot.project.source_spelled(&path).is_none(),
            Ok(Target::Commit(_) | Target::User(_) | Target::Web(_)) => false,
            Ok(Target::Note(_)) | Err(_) => true,
        }
}

/// After `uses:` or `example:`, a definition may be given in any of the ways that it may alone.
fn resolve_prefixed<'a>(snapshot: &'a Snapshot, prefix: &str, typed: &str) -> Result<Evidence<'a>> {
    let typed = COLON_SYMBOL.replace(typed, "$1#$2");
    let definition = resolve_exactly(snapshot, &typed)?.target;
    located(snapshot, &Target::parse(&format!("{prefix}:{definition}"))?)
}

fn resolve_exactly<'a>(snapshot: &'a Snapshot, typed: &str) -> Result<Evidence<'a>> {
    let target = match Citation::parse(typed).map(|citation| citation.target) {
        Ok(Target::Note(_)) | Err(_) => return located(snapshot, &as_reference(snapshot, typed)?),
        Ok(Target::Web(text)) => {
            ensure!(
                !text.contains(['<', '[']),
                "a web address must stand alone: leave out the markup"
            );
            Target::Web(text)
        }
        Ok(target) => target,
    };
    if let Target::Source {
        part: Part::Lines(Lines { first, last }),
        ..
    } = &target
    {
        ensure!(
            first <= last,
            "line {first} comes after line {last}: give the first line first"
        );
    }
    let as_typed = match located(snapshot, &target) {
        Ok(evidence) => return Ok(with_definition_as_target(evidence)),
        Err(error) => error,
    };
    if let Target::Source {
        path,
        part: Part::Key(key),
        quote,
    } = &target
    {
        // Only the file's name may be loose: as a reference, the entry would become its lines.
        let Ok(Reference::File(source)) = Reference::parse(snapshot, path.as_str()) else {
            return Err(as_typed);
        };
        let in_full = Target::Source {
            path: source.path.clone(),
            part: Part::Key(key.clone()),
            quote: quote.clone(),
        };
        return located(snapshot, &in_full);
    }
    let names_a_source = target
        .path()
        .is_some_and(|path| snapshot.project.source(path.as_str()).is_some());
    match as_reference(snapshot, typed) {
        Ok(target) => located(snapshot, &target),
        Err(_) if names_a_source => Err(as_typed),
        Err(error) => Err(error),
    }
}

/// What `read_page` takes: a bare symbol, the end of a path, an absolute path, a heading or a commit.
fn as_reference(snapshot: &Snapshot, typed: &str) -> Result<Target> {
    if typed.len() >= 7 && typed.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Ok(Target::Commit(typed.to_owned()));
    }
    let (address, quote) = match typed.split_once(" \"") {
        Some((address, quote)) => (address, Some(quote.trim_end_matches('"').to_owned())),
        None => (typed, None),
    };
    let address = address.trim_start_matches('#').trim_end_matches("()");
    let (source, part) = match Reference::parse(snapshot, address) {
        Ok(Reference::File(source)) => (source, Part::Whole),
        Ok(Reference::Lines(source, lines)) => (source, Part::Lines(lines)),
        Ok(Reference::Symbol(source, overloads)) => {
            (source, Part::Symbol(overloads[0].qualified.to_string()))
        }
        Ok(Reference::Commit(commit)) => return Ok(Target::Commit(commit.id)),
        // A definition may share its name with a page, a folder or another type's member.
        other => match only_definition(snapshot, address) {
            Some(Symbol { source, definition }) => {
                (source, Part::Symbol(definition.qualified.to_string()))
            }
            None => {
                other?;
                bail!("a folder or a wiki page is never evidence: cite a file, or path#Symbol")
            }
        },
    };
    let target = Target::Source {
        path: source.path.clone(),
        part,
        quote,
    };
    // A reader is shown the symbol whatever file was named. A citation must not change its file unseen.
    if let Some(found) = FILE_OF_SYMBOL.captures(address)
        && target.symbol().is_some()
    {
        let file = &found[1];
        ensure!(
            is_end_of_path(snapshot, file, source),
            "{file} is not where that is defined: did you mean {target}?"
        );
    }
    Ok(target)
}

/// With or without the extension.
fn is_end_of_path(snapshot: &Snapshot, typed: &str, source: &Source) -> bool {
    let Ok(typed) = reference::path(snapshot, typed) else {
        return false;
    };
    let end = format!("/{typed}").to_lowercase();
    let path = format!("/{}", source.path).to_lowercase();
    let stem = path
        .rsplit_once('.')
        .map_or(path.as_str(), |(stem, _)| stem);
    path.ends_with(&end) || stem.ends_with(&end)
}

/// The one definition that has just this full name.
fn only_definition<'a>(snapshot: &'a Snapshot, name: &str) -> Option<Symbol<'a>> {
    let mut symbols = names::symbols(snapshot, name);
    symbols.retain(|symbol| symbol.definition.qualified == name);
    match symbols[..] {
        [only] => Some(only),
        _ => None,
    }
}

fn located<'a>(snapshot: &'a Snapshot, target: &Target) -> Result<Evidence<'a>> {
    let cited = snapshot.checker.cite(&snapshot.project, target, "", "")?;
    let target = cited.citation.target;
    Ok(Evidence {
        source: target
            .path()
            .and_then(|path| snapshot.project.source(path.as_str())),
        lines: cited.lines,
        target,
    })
}

/// Answers point to a definition by its first line or by all its lines. Both mean the definition.
fn with_definition_as_target(mut evidence: Evidence) -> Evidence {
    if let Some(definition) = evidence.definition()
        && let Target::Source {
            part, quote: None, ..
        } = &mut evidence.target
        && let Part::Lines(lines) = *part
        && (lines == definition.lines || lines == Lines::one(definition.line))
    {
        *part = Part::Symbol(definition.qualified.to_string());
        evidence.lines = Some(definition.lines);
    }
    evidence
}
