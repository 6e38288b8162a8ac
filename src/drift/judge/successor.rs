//! What a step put in the place of a thing that it removed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{MAX_FILES, Thing};
use super::proof::{is_variable_name, lines_with};
use super::step::Step;
use crate::base::{RelPath, words};
use crate::code::lexical;
use crate::drift::mentions::indent;
use crate::drift::vocabulary::{self, Standing, Vocabulary};

/// The share of their lines that two files must have in common to be one file, as for git.
const MIN_FILE_LIKENESS: f64 = 0.5;
/// The same for the words of two definitions.
const MIN_DEFINITION_LIKENESS: f64 = 0.7;
const MAX_DEFINITION_LINES: usize = 15;
/// A name is taken to be declared on one of the first few lines that have it.
const MAX_LINES_TRIED: usize = 20;

/// Where a file or folder went.
pub fn new_path(step: &Step, old: &RelPath) -> Option<RelPath> {
    let written = step.written().into_iter();
    let added: Vec<RelPath> = written
        .filter(|file| file.is_new)
        .map(|file| file.path)
        .collect();
    match &step.deleted(old)[..] {
        [file] if file == old => new_file(step, old, added),
        files => new_folder(step, old, files, &added),
    }
}

fn new_file(step: &Step, old: &RelPath, mut added: Vec<RelPath>) -> Option<RelPath> {
    let old_text = step.old_text(old);
    let old_lines = line_set(&old_text);
    if old_lines.is_empty() {
        added.retain(|path| path.name() == old.name());
        return if added.len() == 1 { added.pop() } else { None };
    }
    added.retain(|path| path.extension() == old.extension() || path.stem() == old.stem());
    added.sort_by_key(|path| (path.stem() != old.stem(), path.folder() != old.folder()));
    let scored = added.into_iter().take(MAX_FILES).map(|path| {
        let likeness = likeness(&old_lines, &line_set(&step.new_text(&path)));
        // Under the same name, a file may be much changed and still be the same one.
        let bonus = if path.stem() == old.stem() {
            MIN_FILE_LIKENESS / 2.0
        } else {
            0.0
        };
        (likeness + bonus, path)
    });
    best(scored.collect(), MIN_FILE_LIKENESS)
}

/// The new folder that has most of the old one's files at the same places.
fn new_folder(step: &Step, old: &RelPath, files: &[RelPath], added: &[RelPath]) -> Option<RelPath> {
    let places: FxHashSet<&str> = files.iter().filter_map(|file| file.below(old)).collect();
    let mut votes: FxHashMap<&str, usize> = FxHashMap::default();
    for path in added.iter().map(RelPath::as_str) {
        for (slash, _) in path.match_indices('/') {
            if places.contains(&path[slash + 1..]) {
                *votes.entry(&path[..slash]).or_default() += 1;
            }
        }
    }
    let scored = votes
        .into_iter()
        .map(|(folder, votes)| (votes as f64 / files.len() as f64, folder));
    let new = RelPath::parse(best(scored.collect(), MIN_FILE_LIKENESS)?).ok()?;
    // Any two packages have a few names in common.
    let is_same = |file: &RelPath| {
        let moved = new.child(file.below(old).unwrap_or_default());
        likeness(
            &line_set(&step.old_text(file)),
            &line_set(&step.new_text(&moved)),
        ) >= MIN_FILE_LIKENESS
    };
    files.iter().take(MAX_FILES).any(is_same).then_some(new)
}

/// The new name of a thing whose declaration is otherwise as it was.
pub fn new_name(step: &Step, path: &RelPath, thing: Thing, name: &str) -> Option<String> {
    let old_text = step.old_text(path);
    let mut new_text = step.new_text(path);
    if new_text.is_empty() {
        new_text = step.new_text(&new_path(step, path)?);
    }
    let (had, has) = (
        Vocabulary::of(path, &old_text),
        Vocabulary::of(path, &new_text),
    );
    // A flag may stand in the code only as the field that implies it.
    let is_field = matches!(thing, Thing::Flag) && !old_text.contains(name);
    let spelled = if is_field {
        name.replace('-', "_")
    } else {
        name.to_owned()
    };
    let name = spelled.as_str();
    let written = |new: &str| {
        if is_field {
            new.replace('_', "-")
        } else {
            new.to_owned()
        }
    };
    let is_new = |new: &str| {
        let key = thing.key(&written(new));
        has.has(key) && !had.has(key)
    };
    let old_lines: Vec<&str> = old_text.lines().collect();
    let new_lines: Vec<&str> = new_text.lines().collect();

    let mut scores: FxHashMap<&str, f64> = FxHashMap::default();
    let having = (0..old_lines.len()).filter(|&index| old_lines[index].contains(name));
    for old_index in having.take(MAX_LINES_TRIED) {
        let (before, after) = old_lines[old_index].trim().split_once(name)?;
        for (new_index, line) in new_lines.iter().enumerate() {
            let Some(new) =
                replacement(line.trim(), before, after, thing).filter(|new| is_new(new))
            else {
                continue;
            };
            // In a list, another item may simply have moved up.
            if matches!(thing, Thing::Identifier { .. })
                && before.contains(',')
                && !share_word(name, new)
            {
                continue;
            }
            let old_words = declaration(&old_lines, old_index).replace(name, new);
            let new_words = declaration(&new_lines, new_index);
            let likeness = likeness(&word_set(&old_words, new), &word_set(&new_words, new));
            let score = scores.entry(new).or_default();
            *score = score.max(likeness);
        }
    }
    let scored = scores.into_iter().map(|(new, score)| (score, new));
    best(scored.collect(), MIN_DEFINITION_LIKENESS).map(written)
}

/// The name that stands in `line` after `before`, and before what `after` starts with.
fn replacement<'a>(line: &'a str, before: &str, after: &str, thing: Thing) -> Option<&'a str> {
    let rest = line.strip_prefix(before)?;
    let marks = match thing {
        Thing::Identifier { .. } => "_",
        Thing::Flag => "_-",
        Thing::Task(_) if before.ends_with('"') => "_-:.",
        Thing::Task(_) => "_-.",
    };
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && !marks.contains(c));
    let (name, rest) = rest.split_at(end.unwrap_or(rest.len()));
    (rest.chars().next() == after.chars().next()).then_some(name)
}

/// A line with those that are indented below it. A name alone on its line brings the next two.
fn declaration(lines: &[&str], first: usize) -> String {
    let is_alone = lines[first].split_whitespace().count() == 1 && lines[first].ends_with(',');
    let below = lines[first + 1..]
        .iter()
        .enumerate()
        .take_while(|(offset, line)| {
            line.is_empty() || indent(line) > indent(lines[first]) || (is_alone && *offset < 2)
        });
    lines[first..=first + below.take(MAX_DEFINITION_LINES).count()].join("\n")
}

/// Whether a step that removed a spelled-out name wrote its words in another form: `--dry-run` as a field
/// `dry_run`, or `APP_LOG_LEVEL` as `log_level` under a prefix.
pub fn is_still_implied(step: &Step, path: &RelPath, thing: Thing, name: &str) -> bool {
    let mut forms = vec![loose(name)];
    if is_variable_name(name) {
        forms.extend(name.split_once('_').map(|(_, rest)| loose(rest)));
    }
    let mut written = step.written();
    written.retain(|file| {
        file.path == *path || (file.is_new && Standing::of(&file.path) == Standing::Defines)
    });
    written.iter().take(MAX_FILES).any(|file| {
        let (old_text, new_text) = (step.old_text(&file.path), step.new_text(&file.path));
        if !lines_with(&file.path, &new_text, thing.key(name)).is_empty() {
            return false;
        }
        let old_lines = line_set(&old_text);
        // An entry of a table counts though it is not new: only the text of the help may have gone.
        let mut lines = lexical::code_lines(&new_text)
            .filter(|line| !old_lines.contains(line.text) || line.text.ends_with(": {"));
        lines.any(|line| {
            // A line with the old name's variable and a default of its own is what is left after a removal.
            let is_leftover = line.is_docstring
                || lexical::declares_argument(line.text)
                || line.text.contains("\"--")
                || line.text.contains("'--");
            let is_declared = |(at, token): (usize, &str)| {
                let after = &line.text[at + token.len()..];
                forms.contains(&loose(token)) && after.starts_with([':', '"', '\''])
            };
            !is_leftover && vocabulary::tokens(line.text).any(is_declared)
        })
    })
}

fn share_word(a: &str, b: &str) -> bool {
    let others = words::parts(b);
    let is_shared = |part: &str| others.iter().any(|other| other.eq_ignore_ascii_case(part));
    words::parts(a).iter().any(|part| is_shared(part))
}

fn loose(name: &str) -> String {
    name.replace(['-', '_'], "").to_ascii_lowercase()
}

fn line_set(text: &str) -> FxHashSet<&str> {
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect()
}

fn word_set<'a>(text: &'a str, name: &str) -> FxHashSet<&'a str> {
    let own: Vec<&str> = vocabulary::words(name).collect();
    vocabulary::words(text)
        .filter(|word| !own.contains(word))
        .collect()
}

/// From 0 to 1.
pub fn likeness(a: &FxHashSet<&str>, b: &FxHashSet<&str>) -> f64 {
    a.intersection(b).count() as f64 / a.len().max(b.len()).max(1) as f64
}

/// The one candidate with the highest score, if that is at least `least`.
fn best<T>(mut scored: Vec<(f64, T)>, least: f64) -> Option<T> {
    scored.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    let (score, best) = scored.pop()?;
    let is_tied = scored.last().is_some_and(|(second, _)| *second == score);
    (score >= least && !is_tied).then_some(best)
}
