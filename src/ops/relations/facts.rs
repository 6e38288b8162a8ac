//! The relations of a symbol or a file as text: briefly for `read_page`, in full for a question.

use std::collections::BTreeSet;

use super::calls::{self, Certainty, Symbol, Use};
use super::{Ask, Line, history, occurrences};
use crate::base::text::{clip, count, list, one_line};
use crate::base::{RelPath, words};
use crate::code::Definition;
use crate::model::{Role, Source};
use crate::snapshot::Snapshot;

const MOST_VALUES: usize = 3;
const MOST_NAMESAKES: usize = 8;
const MOST_USERS: usize = 6;
/// The uses in one file may take about a tenth of the room.
const ROOM_FOR_A_USER: usize = 80;

fn labelled(label: &str, items: impl IntoIterator<Item = String>, most: usize) -> Option<String> {
    Some(list(items, most))
        .filter(|it| !it.is_empty())
        .map(|items| format!("{label}: {items}"))
}

fn label(certainty: Certainty) -> String {
    match certainty {
        Certainty::Sure => "Used by".to_owned(),
        Certainty::Possible(how) => format!("Possibly, {how}"),
        Certainty::ByName => "By name only".to_owned(),
    }
}

fn callee(
    (reference, target): &(&crate::code::Reference, Option<(Symbol, Certainty)>),
) -> Option<String> {
    let ((source, it), certainty) = (*target)?;
    Some(format!(
        "{} {} {}:{}{}",
        reference.line,
        it.qualified,
        source.path,
        it.line,
        if certainty == Certainty::Sure {
            ""
        } else {
            " (by name)"
        }
    ))
}

/// The tests that use a file, or are named after it.
fn tests_of<'a>(snapshot: &'a Snapshot, source: &Source) -> Vec<&'a RelPath> {
    let stem = words::stem(&source.path.stem().to_lowercase());
    // Many files are called `index` or `handler`: a test of that name must then lie in a folder of the same name too.
    let is_common = snapshot.project.sources.values().any(|it| {
        it.role == Role::Code && it.path.name() == source.path.name() && it.path != source.path
    });
    let is_namesake = |it: &Source| {
        let own = it.path.stem().to_lowercase();
        let bare = own.trim_end_matches("tests");
        let bare = ["test", "spec"].iter().fold(bare, |rest, it| {
            rest.trim_start_matches(it).trim_end_matches(it)
        });
        words::stem(bare.trim_matches(['_', '-', '.'])) == stem
            && (!is_common || it.path.folder().name() == source.path.folder().name())
    };
    let tests = snapshot
        .project
        .sources
        .values()
        .filter(|it| it.role == Role::Test && it.outline().is_some());
    let users = snapshot.test_graph().users(&source.path);
    let mut found: Vec<&Source> = tests
        .filter(|it| is_namesake(it) || users.binary_search(&it.path).is_ok())
        .map(|it| &**it)
        .collect();
    found.sort_by_key(|it| {
        (
            !is_namesake(it),
            it.path.folder_str() != source.path.folder_str(),
        )
    });
    found.into_iter().map(|it| &it.path).collect()
}

/// The tests that have the words of a symbol's name side by side in theirs, and are not among its `known` users.
fn tests_named_after<'a>(
    snapshot: &'a Snapshot,
    definition: &Definition,
    known: &[Use],
) -> Vec<Symbol<'a>> {
    let stems = |name: &str| {
        words::parts(name)
            .into_iter()
            .map(words::stem)
            .collect::<Vec<_>>()
    };
    let wanted = stems(definition.name());
    // A test may leave out the verb of a longer name.
    let wanted = &wanted[usize::from(wanted.len() > 2 && known.is_empty())..];
    let says_it = |name: &str| {
        stems(name)
            .windows(wanted.len())
            .any(|run| wanted.iter().all(|it| run.contains(it)))
    };
    let all = snapshot.project.sources.values().flat_map(|source| {
        source
            .outline()
            .into_iter()
            .flat_map(|it| &it.definitions)
            .map(move |it| (&**source, it))
    });
    let is_known = |it: &Definition| {
        known
            .iter()
            .any(|own| own.holder.is_some_and(|own| std::ptr::eq(own, it)))
    };
    all.filter(|(source, it)| it.kind.is_callable() && (it.is_test || source.role == Role::Test))
        .filter(|(_, it)| wanted.len() > 1 && says_it(it.name()) && !is_known(it))
        .take(MOST_NAMESAKES)
        .collect()
}

/// Short lines on a file: its users, its tests, what changes with it.
pub fn of_file(snapshot: &Snapshot, source: &Source) -> Vec<String> {
    let paths = |paths: &mut dyn Iterator<Item = &RelPath>| {
        paths.map(RelPath::to_string).collect::<Vec<_>>()
    };
    let graph = if source.role == Role::Code {
        snapshot.graph()
    } else {
        snapshot.test_graph()
    };
    let code = source.outline().map(|_| {
        [
            labelled(
                "Used by",
                paths(&mut snapshot.graph().users(&source.path).iter()),
                6,
            ),
            labelled(
                "Tests",
                paths(&mut tests_of(snapshot, source).into_iter()),
                4,
            ),
            labelled(
                "Uses",
                paths(&mut graph.uses(&source.path).map(|it| it.0)),
                6,
            ),
        ]
    });
    code.into_iter()
        .flatten()
        .flatten()
        .chain(history::of_file(snapshot, &source.path))
        .collect()
}

/// Where a constant or a field is used outside tests, since its definition says little.
pub fn users(snapshot: &Snapshot, source: &Source, definition: &Definition) -> Option<String> {
    let mut uses = calls::uses(snapshot, (source, definition));
    uses.retain(|it| !it.is_test() && it.certainty == Certainty::Sure);
    uses.dedup_by_key(|it| (&it.source.path, it.holder.map(|it| it.line)));
    labelled("Used by", uses.iter().map(Use::shown), MOST_USERS)
}

/// Short lines on a symbol: its callers, what it calls, what implements it, its tests, its history.
pub fn of_symbol(snapshot: &Snapshot, source: &Source, definition: &Definition) -> Vec<String> {
    let (tests, uses): (Vec<Use>, Vec<Use>) = calls::uses(snapshot, (source, definition))
        .into_iter()
        .partition(Use::is_test);
    let groups = uses.chunk_by(|a, b| a.certainty == b.certainty);
    let mut lines: Vec<String> = groups
        .filter_map(|group| {
            let most = if group[0].certainty == Certainty::Sure {
                MOST_USERS
            } else {
                MOST_USERS / 2
            };
            let line = labelled(
                &label(group[0].certainty),
                group.iter().map(Use::shown),
                most,
            )?;
            Some(if group.len() > most {
                format!("{line}: query \"callers of {}\"", definition.qualified)
            } else {
                line
            })
        })
        .collect();
    if uses.is_empty() {
        lines.push("No use found outside tests; it may be called from outside the project, or dynamically.".to_owned());
    }
    let mut made = if definition.kind.is_callable() {
        calls::made_by(snapshot, (source, definition))
    } else {
        Vec::new()
    };
    let mut seen = BTreeSet::new();
    made.retain(|(reference, _)| seen.insert((&reference.name, &reference.receiver)));
    lines.extend(labelled(
        "Calls, by line",
        made.iter().filter_map(callee),
        8,
    ));
    let named = if definition.kind.is_type() {
        Vec::new()
    } else {
        calls::named_by(snapshot, (source, definition))
    };
    let (values, functions): (Vec<Symbol>, Vec<Symbol>) =
        named.into_iter().partition(|(_, it)| it.is_value());
    let place = |(source, it): &Symbol| format!("{} {}:{}", it.qualified, source.path, it.line);
    lines.extend(labelled("Refers to", functions.iter().map(place), 4));
    lines.extend(values.iter().take(MOST_VALUES).map(|(source, it)| {
        let doc = it
            .doc
            .as_ref()
            .map(|doc| format!(" \"{}\"", one_line(doc)))
            .unwrap_or_default();
        format!(
            "Reads {}:{} {}{doc}",
            source.path,
            it.line,
            clip(&it.signature, 90)
        )
    }));
    lines.extend(labelled(
        "Implemented by",
        calls::implementers(snapshot, (source, definition))
            .iter()
            .map(|(source, it)| format!("{}#{}", source.path, it.qualified)),
        5,
    ));
    let (is_sure, mut files) = (
        tests
            .first()
            .is_some_and(|it| it.certainty == Certainty::Sure),
        BTreeSet::new(),
    );
    let tests = tests.iter().filter(|it| {
        (!is_sure || it.certainty == Certainty::Sure) && files.insert(&it.source.path)
    });
    lines.extend(labelled(
        if is_sure { "Tests" } else { "Tests, by name" },
        tests.map(|it| format!("{}:{}", it.source.path, it.line)),
        4,
    ));
    lines.extend(history::of_file(snapshot, &source.path));
    lines
}

/// One line for each file, under a heading for each kind of certainty.
fn grouped(uses: &[Use], room: usize) -> Vec<Line> {
    let (mut lines, most_places) = (Vec::new(), (room / ROOM_FOR_A_USER).max(MOST_USERS));
    for group in uses.chunk_by(|a, b| (a.certainty, a.is_test()) == (b.certainty, b.is_test())) {
        lines.push(Line::heading(format!(
            "{}{} ({}):",
            label(group[0].certainty),
            if group[0].is_test() { ", in tests" } else { "" },
            group.len()
        )));
        let files: Vec<&[Use]> = group
            .chunk_by(|a, b| a.source.path == b.source.path)
            .collect();
        let most = if group[0].certainty == Certainty::Sure && !group[0].is_test() {
            25
        } else {
            8
        };
        for own in files.iter().take(most) {
            let holders: Vec<&[Use]> = own
                .chunk_by(|a, b| a.holder.map(|it| it.line) == b.holder.map(|it| it.line))
                .collect();
            let places = holders.iter().map(|uses| {
                let holder = uses[0]
                    .holder
                    .filter(|_| !uses[0].is_test() || holders.len() < 3);
                let name = holder
                    .map(|it| format!(" {}", it.qualified))
                    .unwrap_or_default();
                format!("{}{name}", list(uses.iter().map(|it| it.line), most_places))
            });
            let is_cut =
                holders.len() > most_places || holders.iter().any(|it| it.len() > most_places);
            let rest = if is_cut { " (raise budget)" } else { "" };
            let path = &own[0].source.path;
            lines.push(Line::at(
                path,
                own[0].line,
                format!("- {path}:{}{rest}", list(places, most_places)),
            ));
        }
        lines.extend((files.len() > most).then(|| {
            Line::heading(format!(
                "- and {} more: narrow with path",
                count(files.len() - most, "file")
            ))
        }));
    }
    lines
}

pub(super) fn symbol_lines(
    snapshot: &Snapshot,
    ask: Ask,
    source: &Source,
    definition: &Definition,
    scope: &RelPath,
    room: usize,
) -> Vec<Line> {
    let (symbol, grouped) = ((source, definition), |uses: &[Use]| grouped(uses, room));
    let place = |(source, it): &Symbol| {
        Line::at(
            &source.path,
            it.line,
            format!("- {}#{} :{}", source.path, it.qualified, it.line),
        )
    };
    let titled = |title: &str, lines: Vec<Line>| {
        (!lines.is_empty())
            .then(|| Line::heading(title))
            .into_iter()
            .chain(lines)
            .collect::<Vec<_>>()
    };
    let implementers = || {
        titled(
            "Implemented or extended by, going by the base's name:",
            calls::implementers(snapshot, symbol)
                .iter()
                .map(place)
                .collect(),
        )
    };
    let (tests, uses): (Vec<Use>, Vec<Use>) = calls::uses(snapshot, symbol)
        .into_iter()
        .filter(|it| it.source.path.is_within(scope))
        .partition(Use::is_test);
    let body = match ask {
        Ask::Callees => {
            let made = calls::made_by(snapshot, symbol);
            let known = made.iter().filter_map(|it| {
                Some(Line::at(
                    &it.1?.0.0.path,
                    it.1?.0.1.line,
                    format!("- {}", callee(it)?),
                ))
            });
            let others: BTreeSet<&str> = made
                .iter()
                .filter(|it| it.1.is_none())
                .map(|it| it.0.name.as_str())
                .collect();
            titled(
                "Calls, in order:",
                known
                    .chain(
                        labelled(
                            "- outside the project, or not resolved",
                            others.into_iter().map(str::to_owned),
                            20,
                        )
                        .map(Line::heading),
                    )
                    .collect(),
            )
        }
        Ask::Implementers => implementers(),
        Ask::Tests => {
            let namesakes = tests_named_after(snapshot, definition, &tests);
            let by_file = if tests.is_empty() && namesakes.is_empty() {
                tests_of(snapshot, source)
            } else {
                Vec::new()
            };
            let namesakes = titled(
                "Tests named after it:",
                namesakes.iter().map(place).collect(),
            );
            [
                grouped(&tests),
                namesakes,
                titled(
                    "No test names it. Tests of its file:",
                    file_list(by_file.into_iter().take(MOST_NAMESAKES)),
                ),
            ]
            .into_iter()
            .flatten()
            .collect()
        }
        Ask::Impact => {
            let callers = uses
                .iter()
                .filter(|it| it.certainty == Certainty::Sure)
                .filter_map(|it| Some((it.source, it.holder?)))
                .take(8);
            let further: BTreeSet<String> = callers
                .flat_map(|caller| calls::uses(snapshot, caller))
                .filter(|it| it.certainty == Certainty::Sure && !it.is_test())
                .map(|it| it.shown())
                .collect();
            let written = snapshot
                .citing(source, Some(definition.lines))
                .into_iter()
                .map(|(file, _)| snapshot.project.layout.page_name(&file.path).to_owned())
                .collect::<BTreeSet<_>>();
            let summary = [
                labelled("And through those", further, 8),
                labelled("Pages that cite it", written, 5),
            ]
            .into_iter()
            .flatten()
            .chain(history::of_file(snapshot, &source.path));
            grouped(&uses)
                .into_iter()
                .chain(implementers())
                .chain(summary.map(Line::heading))
                .chain(occurrences::in_bulk(snapshot, definition.name(), scope))
                .chain(grouped(&tests))
                .collect()
        }
        _ => grouped(&uses).into_iter().chain(grouped(&tests)).collect(),
    };
    let none = body.is_empty().then(|| {
        Line::heading(format!(
            "None found by parsing. Strings, comments and dynamic uses are not counted: query \"{}\" in quotes for \
             every occurrence.",
            definition.name()
        ))
    });
    [Line::heading(format!(
        "{}#{} :{} {}",
        source.path, definition.qualified, definition.lines, definition.signature
    ))]
    .into_iter()
    .chain(body)
    .chain(none)
    .collect()
}

fn file_list<'a>(paths: impl IntoIterator<Item = &'a RelPath>) -> Vec<Line> {
    paths
        .into_iter()
        .map(|path| Line::at(path, 1, format!("- {path}")))
        .collect()
}

pub(super) fn file_lines(
    snapshot: &Snapshot,
    ask: Ask,
    source: &Source,
    scope: &RelPath,
) -> Vec<Line> {
    let (path, graph) = (&source.path, snapshot.graph());
    let with_names = |file: &RelPath, names: &BTreeSet<smol_str::SmolStr>| {
        Line::at(
            file,
            1,
            format!(
                "- {file}{}{}",
                if names.is_empty() { "" } else { ": " },
                list(names, 5)
            ),
        )
    };
    let section = |title: &str, mut lines: Vec<Line>| {
        lines.retain(|line| line.is_within(scope));
        [Line::heading(format!("{title} {path} ({}):", lines.len()))]
            .into_iter()
            .chain(lines)
            .collect::<Vec<_>>()
    };
    let users = || {
        section(
            "Files that use",
            graph
                .users(path)
                .iter()
                .filter_map(|user| {
                    Some(with_names(
                        user,
                        graph.uses(user).find(|it| it.0 == path)?.1,
                    ))
                })
                .collect(),
        )
    };
    let tests = || section("Tests of", file_list(tests_of(snapshot, source)));
    match ask {
        Ask::Callees => section(
            "Files used by",
            graph
                .uses(path)
                .chain(snapshot.test_graph().uses(path))
                .map(|(file, names)| with_names(file, names))
                .collect(),
        ),
        Ask::Tests => tests(),
        _ => users()
            .into_iter()
            .chain(
                history::of_file(snapshot, path)
                    .into_iter()
                    .map(Line::heading),
            )
            .chain(tests())
            .collect(),
    }
}
