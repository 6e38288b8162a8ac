//! The architecture, the patterns, and each component; a large one file by file as well.

use rustc_hash::FxHashMap;

use super::entry::{self, Step, shown_in_readme};
use super::material::{Purpose, code, commits, conventions, functions};
use super::{Brief, Kind, Task};
use crate::analysis::{Component, Wiki};
use crate::base::text::{clip, fenced};
use crate::base::{Digest, RelPath};
use crate::compile::{self, Form};
use crate::model::Source;

/// A component with more lines than this gets a section for each of its main files.
const LARGE_LINES: u32 = 2_500;
const LARGE_FILE_LINES: u32 = 300;
const MOST_FILE_SECTIONS: usize = 10;
/// How far the tests' calls are followed from file to file, and how much of them each step keeps.
const HANDOVERS: usize = 3;
const HANDED_ON: f64 = 0.7;
const MOST_ON_THE_WAY: usize = 12;
const SHOWN_IN_README: f64 = 30.0;

fn by_weight<'a>(
    wiki: &'a Wiki,
    components: impl IntoIterator<Item = &'a Component>,
) -> Vec<&'a Source> {
    let mut files: Vec<&(RelPath, f64)> = components.into_iter().flat_map(|it| &it.files).collect();
    files.sort_by(|a, b| b.1.total_cmp(&a.1));
    files
        .into_iter()
        .filter_map(|(path, _)| wiki.project.source(path.as_str()))
        .collect()
}

/// The files that work flows through: those that the tests enter by, and those that these hand it on to.
/// They need not be the ones that most files import.
fn on_the_way(wiki: &Wiki) -> Vec<(f64, &Source)> {
    let all = by_weight(wiki, wiki.components().by_folder.values());
    let mut traffic: FxHashMap<&RelPath, f64> = all
        .iter()
        .map(|it| (&it.path, wiki.test_graph().users(&it.path).len() as f64))
        .collect();
    for _ in 0..HANDOVERS {
        let handed = |path: &RelPath| {
            wiki.graph()
                .users(path)
                .iter()
                .filter_map(|it| traffic.get(it))
                .fold(0.0, |most, it| it.max(most))
        };
        traffic = traffic
            .iter()
            .map(|(path, own)| (*path, own.max(handed(path) * HANDED_ON)))
            .collect();
    }
    let shown = shown_in_readme(wiki);
    let weighed = |it: &Source| {
        let fame = if shown.contains(&it.path) {
            SHOWN_IN_README
        } else {
            1.0
        };
        wiki.graph().weight(it).sqrt() * (1.0 + traffic.get(&it.path).unwrap_or(&0.0)) * fame
    };
    let mut files: Vec<_> = all.into_iter().map(|it| (weighed(it), it)).collect();
    files.sort_by(|a, b| b.0.total_cmp(&a.0));
    files.truncate(MOST_ON_THE_WAY);
    files
}

/// The files that a task is about.
fn files<'a>(wiki: &'a Wiki, subject: &str) -> Vec<&'a Source> {
    let components = &wiki.components().by_folder;
    match (
        components.get(if subject == "." { "" } else { subject }),
        wiki.project.source(subject),
    ) {
        _ if matches!(subject, "architecture" | "patterns") => by_weight(wiki, components.values())
            .into_iter()
            .take(8)
            .collect(),
        (Some(component), _) => by_weight(wiki, [component]),
        (None, source) => source.into_iter().collect(),
    }
}

pub fn of(wiki: &Wiki, subject: &str) -> Option<Task> {
    let (layout, files) = (&wiki.project.layout, files(wiki, subject));
    let first = files.first()?;
    let component = wiki.components().by_folder.get(first.path.folder_str())?;
    let (page, section, paths) = match subject {
        "architecture" => (layout.architecture(), None, vec![RelPath::root()]),
        "patterns" => (layout.patterns(), None, vec![RelPath::root()]),
        _ if first.path.as_str() == subject => (
            component.page.clone(),
            Some(first.path.name().to_owned()),
            vec![first.path.clone()],
        ),
        _ => (component.page.clone(), None, vec![component.folder.clone()]),
    };
    // A writer of an overview may cite any code; of a component, its own and what it uses.
    let used = files
        .iter()
        .flat_map(|it| wiki.graph().uses(&it.path))
        .filter_map(|(path, _)| wiki.project.source(path.as_str()));
    let stamp = match paths[0].is_root() && page != component.page {
        true => Digest::of_parts(
            by_weight(wiki, wiki.components().by_folder.values())
                .iter()
                .map(|it| it.digest),
        ),
        false => Digest::of_parts(files.iter().copied().chain(used).map(|it| it.digest)),
    };
    let names: std::collections::BTreeSet<&str> = files
        .iter()
        .filter_map(|it| it.outline())
        .flat_map(|it| &it.definitions)
        .filter(|it| it.parent.is_none())
        .map(|it| it.name())
        .collect();
    Some(Task {
        kind: Kind::Explain,
        subject: subject.to_owned(),
        page,
        section,
        paths,
        stamp: stamp.short(6),
        inputs: Digest::of_parts(names),
    })
}

pub fn pending(wiki: &Wiki) -> Vec<Task> {
    let (project, mut ranked) = (&wiki.project, wiki.components().ranked());
    // Declarations are used by many, and do nothing to explain.
    ranked.sort_by_cached_key(|it| {
        let outlines = it
            .files
            .iter()
            .filter_map(|(path, _)| project.source(path.as_str())?.outline());
        !outlines
            .flat_map(|it| &it.definitions)
            .any(|it| it.kind.is_callable() && !it.is_declaration)
    });
    let is_explained = |page: &RelPath, section: Option<&str>| {
        let Some(page) = project.pages.get(page).map(|it| &it.page) else {
            return false;
        };
        let span = section.map_or(Some(page.body()), |name| {
            page.sections_named(name).first().map(|it| it.span.clone())
        });
        span.is_some_and(|span| page.statements_in(span).any(|(_, it)| !it.marks.is_empty()))
    };
    let overviews = [
        ("architecture", project.layout.architecture()),
        ("patterns", project.layout.patterns()),
    ];
    let mut subjects: Vec<String> = overviews
        .into_iter()
        .filter(|(_, page)| !is_explained(page, None))
        .map(|(name, _)| name.to_owned())
        .collect();
    for component in ranked {
        let files = by_weight(wiki, [component]);
        let has_logic = files.iter().any(|it| {
            it.outline()
                .is_none_or(|outline| outline.definitions.iter().any(|it| !it.is_value()))
        });
        subjects.extend(
            (has_logic && !is_explained(&component.page, None))
                .then(|| component.folder.to_string()),
        );
        if files.iter().map(|it| it.line_count).sum::<u32>() > LARGE_LINES {
            let large = files
                .iter()
                .filter(|it| it.line_count > LARGE_FILE_LINES)
                .take(MOST_FILE_SECTIONS);
            subjects.extend(
                large
                    .filter(|it| !is_explained(&component.page, Some(it.path.name())))
                    .map(|it| it.path.to_string()),
            );
        }
    }
    subjects
        .iter()
        .filter_map(|subject| of(wiki, subject))
        .collect()
}

pub fn brief(wiki: &Wiki, task: &Task) -> Brief {
    let (files, subject, target) = (
        files(wiki, &task.subject),
        task.subject.as_str(),
        task.target(wiki),
    );
    let topic = match subject {
        "architecture" => "how the project works as a whole: the path of a typical request or run, why the parts are \
                           split as they are, and what must hold across them"
            .to_owned(),
        "patterns" => "the conventions that a change here must follow, each with an example to copy, and how they \
                       came about where a commit says so"
            .to_owned(),
        _ => format!(
            "{subject}: why it exists, how work flows through it, what must hold, and what would surprise a newcomer"
        ),
    };
    let facts = compile::page(wiki, &task.page, Form::Read)
        .filter(|_| task.section.is_none())
        .and_then(|it| {
            Some(it.page.text[it.page.block.as_ref()?.content.clone()].replace("\n\n", "\n"))
        });
    let mut material: Vec<String> = task.written(wiki).into_iter().collect();
    let verb = if material.is_empty() {
        "write"
    } else {
        "append"
    };
    material.extend(facts.map(|facts| {
        format!(
            "Compiled facts, which the page already shows:\n{}",
            fenced("", &clip(&facts, 2_000))
        )
    }));
    let weighed = || {
        files
            .iter()
            .map(|it| (wiki.graph().weight(it), *it))
            .collect::<Vec<_>>()
    };
    let path = if subject == "architecture" {
        entry::main_path(wiki)
    } else {
        Vec::new()
    };
    let step = |it: &Step| {
        format!(
            "{}{}#{}\n",
            " ".repeat(it.depth),
            it.source.path,
            it.definition.qualified
        )
    };
    let steps: String = path.iter().map(step).collect();
    material.extend((!path.is_empty()).then(|| {
        format!(
            "The main calls from the entry point, some matched by name:\n{}",
            fenced("", &steps)
        )
    }));
    let mut pieces = match subject {
        "architecture" if !path.is_empty() => {
            functions(wiki, path.iter().map(|it| (it.source, it.definition)))
        }
        "architecture" => code(wiki, &on_the_way(wiki), Purpose::Overview),
        "patterns" => code(wiki, &weighed(), Purpose::Sample),
        _ => code(wiki, &weighed(), Purpose::Detail),
    };
    let history = commits(
        wiki,
        |path| files.iter().any(|it| it.path == *path),
        if subject == "patterns" { 8 } else { 4 },
    );
    let at = pieces.len().min(if subject == "patterns" { 0 } else { 3 });
    pieces.splice(at..at, history);
    material.extend(
        files
            .first()
            .filter(|_| subject == "patterns")
            .into_iter()
            .flat_map(|it| conventions(wiki, it)),
    );
    material.extend(pieces);
    Brief {
        request: format!(
            "Explain {topic}. Write 5 to 12 cited sentences for {target}. Leave out what names and signatures already \
             say. Where one line of a long function is the evidence, quote it: path#Symbol \"its words\"."
        ),
        calls: format!(
            "ingest(action=\"{verb}\", page=\"{target}\", task=\"{{id}}\", content=\"One fact.[^1]\\n\\n[^1]: \
             path#Symbol\")"
        ),
        material,
    }
}
