//! What the writer of an explanation is shown.

use std::collections::{BTreeMap, BTreeSet};

use super::bundle::Bundle;
use super::flow::{self, Flow};
use super::pages::{compiled_facts, other_pages, terms};
use super::subject::{self, Shape, Starts, Subject};
use super::{code, examples, history, planning, redraw, request};
use crate::analysis::Wiki;
use crate::analysis::plan::Topic;
use crate::analysis::reading::{self, WeightedFile};
use crate::base::text::{count_whole, fenced, list};
use crate::base::{RelPath, tokens};
use crate::graph::{self, Flows};
use crate::model::{Commit, Role, Source, Symbol};
use crate::tasks::{Brief, Task};

pub const PAGE_MATERIAL_TOKENS: usize = 11_000;
/// Kept for the constants and for the names of what is not shown.
const LAST_TOKENS: usize = 1_100;
const NAMES_TOKENS: usize = 450;
/// Kept for the examples, the docs and the commits.
const CONTEXT_TOKENS: usize = 3_200;
const README_TOKENS: usize = 6_000;
const FILE_TOKENS: usize = 1_200;
const DIFF_TOKENS: usize = 3_600;

const START_LINES: u32 = 280;
const STEP_LINES: u32 = 90;
const SAMPLE_LINES: u32 = 30;
/// A function of no more lines than this is not worth its room, unless something leads to it.
const TRIVIAL_LINES: u32 = 3;
const MAX_NAMED_COMMITS: usize = 3;
/// Files with no more lines than this between them are shown whole.
const SHORT_CODE_LINES: u32 = 150;
/// A short file among more than this many is ranked with the others.
const MAX_NAMED_FILES: usize = 8;
const MAX_STEPS: usize = 22;
const MAX_CENTRAL_FILES: usize = 12;
const MAX_FURTHER: usize = 10;
const MAX_VERSION_LINES: usize = 4;
const MAX_COMMITS: usize = 4;
const GUIDE_STEMS: [&str; 6] = [
    "contributing",
    "development",
    "developing",
    "hacking",
    "testing",
    "agents",
];

pub fn brief(wiki: &Wiki, task: &Task) -> Brief {
    let Some(subject) = Subject::named(wiki, &task.subject) else {
        return Brief::default();
    };
    let mut bundle = Bundle::new(wiki, PAGE_MATERIAL_TOKENS);
    let existing = task.existing_text(wiki);
    let action = if existing.is_some() {
        "append"
    } else {
        "write"
    };
    let starts = subject.starts(wiki);
    if !matches!(subject.shape, Shape::Plan | Shape::Diagram) {
        bundle.extend(existing);
        bundle.extend(other_pages(wiki, &task.page));
        bundle.extend(terms(wiki, &task.page));
        if !starts.unknown.is_empty() {
            let unknown = fenced("", &list(&starts.unknown, 8));
            bundle.push(format!(
                "The plan names these, which the project does not have:\n{unknown}"
            ));
        }
        if task.section.is_none() {
            bundle.extend(compiled_facts(wiki, &task.page));
        }
        // A playbook gives its commits more room.
        if subject.shape != Shape::Playbook {
            let commits = named_commits(wiki, &starts);
            for commit in &commits {
                bundle.push(history::example(wiki, commit, FILE_TOKENS / commits.len()).text);
            }
        }
    }
    let topic = &subject.topic;
    match subject.shape {
        Shape::Plan => return planning::brief(wiki, task),
        Shape::Diagram => return redraw::brief(wiki, task),
        Shape::Overview => overview(wiki, &starts, &mut bundle),
        Shape::Architecture => architecture(wiki, topic, &starts, &mut bundle),
        Shape::Flow => flow(wiki, topic, &starts, &mut bundle),
        Shape::Concept => concept(wiki, topic, &starts, &mut bundle),
        Shape::Development => development(wiki, &starts, &mut bundle),
        Shape::Patterns => patterns(wiki, &starts, &mut bundle),
        Shape::Playbook => playbook(wiki, topic, &starts, &mut bundle),
    }

    let target = task.target(wiki);
    let size = bundle.pieces.iter().map(|it| tokens::estimate(it)).sum();
    Brief {
        request: request::for_page(&subject, &target, size),
        calls: format!(
            "ingest(action=\"{action}\", page=\"{target}\", task=\"{{id}}\", \
             content=\"One fact.[^1]\\n\\n[^1]: path#Symbol\")"
        ),
        material: bundle.pieces,
    }
}

pub fn readme(wiki: &Wiki) -> Option<&Source> {
    let mut docs = examples::docs(wiki).into_iter();
    docs.find(|source| source.path.stem().eq_ignore_ascii_case("readme"))
}

fn overview<'a>(wiki: &'a Wiki, starts: &Starts<'a>, bundle: &mut Bundle<'a>) {
    if let Some(readme) = readme(wiki) {
        bundle.push_file(readme, README_TOKENS);
    }
    bundle.extend(compiled_facts(wiki, &wiki.project.layout.architecture()));
    push_starts(wiki, starts, bundle);
    let first_use = subject::topic(&RelPath::root(), "quickstart getting started basic usage");
    bundle.extend(examples::passages(wiki, &first_use, &[], 3));
    for flow in flow::main_flows(wiki, 1) {
        let steps = push_tree(&flow, bundle);
        bundle.push_code(steps.into_iter().take(3), STEP_LINES);
    }
    let ranked = code::ranked(wiki, &central_files(wiki));
    let types = ranked.into_iter().filter(|it| it.definition.kind.is_type());
    bundle.push_code(types.take(10), SAMPLE_LINES);
}

fn architecture<'a>(wiki: &'a Wiki, topic: &Topic, starts: &Starts<'a>, bundle: &mut Bundle<'a>) {
    let paths = wiki.paths();
    let mut flow = Flow::of(&mut Flows::new(&paths), &starts.symbols);
    if flow.is_trivial() {
        flow = flow::main_flows(wiki, 1).pop().unwrap_or(flow);
    }
    let mut files = weighted(wiki, &starts.files);
    if files.is_empty() {
        files = central_files(wiki);
    }
    bundle.extend(planning::folder_map(wiki));
    let steps = push_tree(&flow, bundle);
    bundle.keeping(CONTEXT_TOKENS / 2 + LAST_TOKENS, |it| {
        push_starts(wiki, starts, it)
    });
    bundle.keeping(CONTEXT_TOKENS + LAST_TOKENS, |bundle| {
        bundle.push_code(steps, STEP_LINES * 2 / 3);
    });
    finish(wiki, topic, &files, bundle);
}

fn flow<'a>(wiki: &'a Wiki, topic: &Topic, starts: &Starts<'a>, bundle: &mut Bundle<'a>) {
    let files = weighted(wiki, &starts.files);
    let mut functions = starts.symbols.clone();
    functions.extend(starts.main_functions(wiki));
    if !functions.iter().any(|it| it.definition.kind.is_callable()) {
        functions.extend(code::ranked(wiki, &files).into_iter().take(2));
    }
    let paths = wiki.paths();
    let elsewhere = starts_of_other_pages(wiki, topic);
    let flow = Flow::ending_at(&mut Flows::new(&paths), &functions, &elsewhere);
    let mut steps = push_tree(&flow, bundle);
    // Short helpers often hold the rule, though little work lies behind them.
    let helpers = flow.first_steps().into_iter();
    let helpers = helpers.filter(|it| it.definition.lines.count() <= SAMPLE_LINES);
    let middle = steps.len() * 2 / 3;
    steps.splice(middle..middle, helpers.take(MAX_STEPS / 2));
    steps.sort_by_key(|step| elsewhere.contains(step));
    bundle.keeping(CONTEXT_TOKENS / 2 + LAST_TOKENS, |bundle| {
        push_starts(wiki, starts, bundle);
        bundle.push_code(main_functions(wiki, starts, MAX_FURTHER / 3), STEP_LINES);
        bundle.push_code(steps, STEP_LINES);
    });
    finish(wiki, topic, &files, bundle);
}

/// The definitions that the plan gives to other flows and concepts.
fn starts_of_other_pages<'a>(wiki: &'a Wiki, own: &Topic) -> Vec<Symbol<'a>> {
    let mut starts = Starts::default();
    for topic in &wiki.plan().topics {
        let shape = Shape::of_page(wiki.project.layout.page_name(&topic.page));
        if topic.page != own.page && matches!(shape, Shape::Flow | Shape::Concept) {
            for typed in topic
                .starts
                .iter()
                .filter(|typed| !own.starts.contains(typed))
            {
                starts.add(wiki, typed);
            }
        }
    }
    starts.symbols
}

fn concept<'a>(wiki: &'a Wiki, topic: &Topic, starts: &Starts<'a>, bundle: &mut Bundle<'a>) {
    let files = weighted(wiki, &starts.files);
    bundle.keeping(CONTEXT_TOKENS + LAST_TOKENS, |bundle| {
        push_starts(wiki, starts, bundle);
        bundle.push_code(
            main_functions(wiki, starts, MAX_FURTHER),
            STEP_LINES * 3 / 2,
        );
        let ranked = code::ranked(wiki, &files);
        // In a large file, what the named definitions hold and call is nearer the subject than the rest.
        let paths = wiki.paths();
        let flow = Flow::of(&mut Flows::new(&paths), &starts.symbols);
        let steps = flow.main_steps(MAX_STEPS);
        let is_member = |symbol: &Symbol| {
            let mut owners = starts.symbols.iter();
            owners.any(|owner| owner.definition.qualified == symbol.definition.owner())
        };
        let near = ranked
            .iter()
            .filter(|it| is_member(it) || steps.contains(it));
        bundle.push_code(near.copied(), STEP_LINES);
        bundle.push_code(ranked, STEP_LINES);
    });
    bundle.extend(users(wiki, &bundle.symbols, starts));
    finish(wiki, topic, &files, bundle);
}

fn named_commits(wiki: &Wiki, starts: &Starts) -> Vec<Commit> {
    let ids = starts.commits.iter().take(MAX_NAMED_COMMITS);
    ids.filter_map(|id| wiki.project.history.commit(id))
        .collect()
}

/// The main functions of the files that are named without any of their definitions.
fn main_functions<'a>(wiki: &Wiki, starts: &Starts<'a>, limit: usize) -> Vec<Symbol<'a>> {
    let mut files = starts.files.clone();
    files.retain(|file| starts.symbols.iter().all(|it| it.source.path != file.path));
    let ranked = code::ranked(wiki, &weighted(wiki, &files)).into_iter();
    ranked
        .filter(|it| it.definition.kind.is_callable())
        .take(limit)
        .collect()
}

fn playbook<'a>(wiki: &'a Wiki, topic: &Topic, starts: &Starts<'a>, bundle: &mut Bundle<'a>) {
    let mut commits = named_commits(wiki, starts);
    if commits.is_empty() {
        commits.extend(history::precedent(wiki, &starts.files));
    }
    let mut touched = Vec::new();
    let mut settings = Vec::new();
    for commit in &commits {
        let example = history::example(wiki, commit, DIFF_TOKENS / commits.len());
        bundle.push(example.text);
        touched.extend(example.touched);
        settings.extend(example.settings);
    }
    // The short ones are mostly the tables and lists that such a change adds to.
    touched.sort_by_key(|symbol| symbol.definition.lines.count());
    bundle.keeping(CONTEXT_TOKENS, |bundle| {
        push_starts(wiki, starts, bundle);
        let mut seen = BTreeSet::new();
        settings.retain(|source| seen.insert(source.path.clone()));
        for source in settings.into_iter().take(2) {
            bundle.push_file(source, FILE_TOKENS);
        }
        bundle.push_code(touched.iter().copied(), STEP_LINES);
    });
    if !touched.is_empty() {
        let names = fenced("", &list(touched.into_iter().map(Symbol::address), 25));
        bundle.push(format!("What it added stands today in:\n{names}"));
    }
    bundle.extend(commands(wiki));
    finish(wiki, topic, &weighted(wiki, &starts.files), bundle);
}

fn development<'a>(wiki: &'a Wiki, starts: &Starts<'a>, bundle: &mut Bundle<'a>) {
    let project = &wiki.project;
    bundle.extend(commands(wiki));
    bundle.keeping(PAGE_MATERIAL_TOKENS / 2, |it| push_starts(wiki, starts, it));
    for guide in guides(wiki) {
        bundle.push_file(guide, FILE_TOKENS * 3 / 2);
    }
    let commands = wiki.about().commands.iter();
    let mut files = Vec::from_iter(commands.filter_map(|it| project.source(it.source.as_str())));
    let workflows = RelPath::root().child(".github/workflows");
    let is_check = |source: &&Source| {
        let name = source.path.stem().to_lowercase();
        ["test", "check", "ci"].iter().any(|it| name.contains(it))
    };
    files.extend(project.sources_in(&workflows).filter(is_check).take(1));
    let mut seen = BTreeSet::new();
    for source in files.into_iter().filter(|it| seen.insert(it.path.clone())) {
        bundle.push_file(source, FILE_TOKENS);
        bundle.extend(versions_past_the_cut(wiki, source));
    }

    let tests = project.sources.values();
    let tests = tests.filter(|it| it.role == Role::Test && it.outline().is_some());
    let mut by_folder: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for test in tests {
        by_folder
            .entry(test.path.folder_str())
            .or_default()
            .push(test.path.name());
    }
    let folders = by_folder.into_iter().take(30);
    let lines: String = folders
        .map(|(folder, names)| format!("{folder}/: {}\n", list(names, 3)))
        .collect();
    bundle.push(format!("Test files:\n{}", fenced("", &lines)));
    let debugging = subject::topic(&RelPath::root(), "debugging troubleshooting logging");
    bundle.extend(examples::passages(wiki, &debugging, &[], 2));
    let central = code::ranked(wiki, &central_files(wiki));
    bundle.extend(examples::uses(wiki, &central, 1));
    let code = reading::order(wiki).into_iter();
    let for_debugging = code
        .flat_map(|file| file.source.symbols())
        .filter(|it| code::is_piece(*it) && it.definition.name().to_lowercase().contains("debug"));
    let mut for_debugging =
        Vec::from_iter(for_debugging.filter(|it| it.definition.kind.is_callable()));
    // What switches it on is short.
    for_debugging.sort_by_key(|it| it.definition.lines.count());
    bundle.push_code(for_debugging.into_iter().take(6), SAMPLE_LINES);
}

fn patterns<'a>(wiki: &'a Wiki, starts: &Starts<'a>, bundle: &mut Bundle<'a>) {
    for guide in guides(wiki) {
        bundle.push_file(guide, FILE_TOKENS);
    }
    push_starts(wiki, starts, bundle);
    let files = central_files(wiki);
    let ranked = code::ranked(wiki, &files);
    bundle.extend(examples::uses(wiki, &ranked, 2));
    let sources = Vec::from_iter(files.iter().map(|file| file.source));
    bundle.extend(history::reasons(wiki, "", &sources, &[], MAX_COMMITS * 2));
    bundle.keeping(CONTEXT_TOKENS, |it| it.push_code(ranked, SAMPLE_LINES));
}

/// What the plan names: its definitions, its files that are short or are not code, and the main
/// functions of its longer files and of its types.
fn push_starts<'a>(wiki: &Wiki, starts: &Starts<'a>, bundle: &mut Bundle<'a>) {
    let line_count: u32 = starts.files.iter().map(|file| file.line_count).sum();
    if line_count > SHORT_CODE_LINES {
        bundle.push_fairly(&starts.symbols, START_LINES);
    }
    for &source in &starts.files {
        let is_named_whole = starts.files.len() <= MAX_NAMED_FILES
            && starts
                .symbols
                .iter()
                .all(|it| it.source.path != source.path);
        if line_count <= SHORT_CODE_LINES
            || (is_named_whole && source.line_count <= SHORT_CODE_LINES)
        {
            bundle.push_file(source, PAGE_MATERIAL_TOKENS / 4);
        } else if source.symbols().next().is_none() {
            bundle.push_file(source, FILE_TOKENS);
        }
    }

    bundle.push_fairly(&starts.main_functions(wiki), START_LINES);
}

/// Shows the calls, and returns the functions that make them.
pub fn push_tree<'a>(flow: &Flow<'a>, bundle: &mut Bundle<'a>) -> Vec<Symbol<'a>> {
    if flow.is_trivial() {
        return Vec::new();
    }
    bundle.push(format!(
        "The main calls, each below the function that makes it or hands it on:\n{}",
        flow.tree(MAX_STEPS)
    ));
    flow.main_steps(MAX_STEPS)
}

/// Adds what tests, docs and commits say of the code so far, and more of `files` if there is room.
fn finish<'a>(wiki: &'a Wiki, topic: &Topic, files: &[WeightedFile<'a>], bundle: &mut Bundle<'a>) {
    let ranked = code::ranked(wiki, files);
    let mut symbols = bundle.symbols.clone();
    symbols.extend(ranked.iter().take(3));
    let sources = Vec::from_iter(files.iter().map(|file| file.source));
    bundle.keeping(LAST_TOKENS, |bundle| {
        bundle.extend(examples::passages(wiki, topic, &symbols, 2));
        bundle.extend(examples::uses(wiki, &symbols, 2));
        bundle.extend(history::reasons(
            wiki,
            &topic.title,
            &sources,
            &symbols,
            MAX_COMMITS,
        ));
        // The types and tables that the code works on say more than further functions do.
        let (mut functions, data): (Vec<Symbol>, Vec<Symbol>) = ranked
            .iter()
            .copied()
            .partition(|it| it.definition.kind.is_callable());
        bundle.push_code(data.into_iter().take(MAX_FURTHER), STEP_LINES);
        let is_worth_room = |it: &Symbol| it.definition.lines.count() > TRIVIAL_LINES;
        if functions.iter().any(is_worth_room) {
            functions.retain(is_worth_room);
        }
        bundle.push_code(functions.into_iter().take(MAX_FURTHER), STEP_LINES);
    });
    bundle.keeping(NAMES_TOKENS, Bundle::push_values);
    bundle.push_names_left(&ranked);
}

/// Where the code of other files uses the first of `symbols`.
fn users(wiki: &Wiki, symbols: &[Symbol], starts: &Starts) -> Option<String> {
    let mut lines = String::new();
    for &symbol in symbols.iter().take(MAX_STEPS / 2) {
        let mut uses = graph::callers_in_users(&wiki.project, wiki.graph(), symbol);
        uses.retain(|usage| {
            usage.certainty == graph::Certainty::Sure
                && !usage.is_test()
                && starts
                    .files
                    .iter()
                    .all(|file| file.path != usage.source.path)
        });
        let mut callers = Vec::from_iter(
            uses.iter()
                .filter_map(|it| it.caller())
                .map(Symbol::address),
        );
        callers.dedup();
        if !callers.is_empty() {
            lines += &format!("{}: {}\n", symbol.definition.qualified, list(callers, 3));
        }
    }
    (!lines.is_empty()).then(|| format!("Used by:\n{}", fenced("", &lines)))
}

fn commands(wiki: &Wiki) -> Option<String> {
    let commands = wiki.about().commands.iter().take(12);
    let lines: String = commands
        .map(|command| format!("{} (from {})\n", command.line_from_root(), command.source))
        .collect();
    (!lines.is_empty()).then(|| format!("Commands:\n{}", fenced("", &lines)))
}

/// The lines of a long manifest that name a version of one of the project's languages.
fn versions_past_the_cut(wiki: &Wiki, source: &Source) -> Option<String> {
    let text = wiki.project.text(source)?;
    let rest = &text[tokens::prefix(&text, FILE_TOKENS).len()..];
    let names_version = |line: &&str| {
        let line = line.to_lowercase();
        let mut languages = wiki.about().languages.iter();
        (line.contains("version") || line.contains("requires"))
            && line.contains(|c: char| c.is_ascii_digit())
            && languages.any(|it| count_whole(&line, &it.to_lowercase()) > 0)
    };
    let lines = rest.lines().filter(names_version).take(MAX_VERSION_LINES);
    let lines = Vec::from_iter(lines.map(str::trim)).join("\n");
    (!lines.is_empty()).then(|| format!("Further down in {}:\n{}", source.path, fenced("", &lines)))
}

/// The docs for those who work on the project.
fn guides(wiki: &Wiki) -> Vec<&Source> {
    let mut docs = examples::docs(wiki);
    docs.retain(|it| GUIDE_STEMS.contains(&it.path.stem().to_lowercase().as_str()));
    docs.truncate(3);
    docs
}

fn central_files(wiki: &Wiki) -> Vec<WeightedFile<'_>> {
    let mut files = reading::order(wiki);
    files.truncate(MAX_CENTRAL_FILES);
    files
}

fn weighted<'a>(wiki: &Wiki, sources: &[&'a Source]) -> Vec<WeightedFile<'a>> {
    let weigh = |&source| WeightedFile {
        source,
        weight: wiki.graph().weight(source),
    };
    sources.iter().map(weigh).collect()
}
