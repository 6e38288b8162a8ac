//! The definitions, paths and messages that a question quotes, as places in the project.

use std::collections::BTreeMap;

use super::Place;
use super::weights::{NAMED_FIELD, NAMED_PATH, WEIGHTS};
use crate::analysis::Wiki;
use crate::base::{Lines, RelPath};
use crate::code::{Kind, Language};
use crate::model::Role;
use crate::retrieval::question::Question;
use crate::retrieval::{names, occurrences};
use crate::search::Index;

/// How strongly a question points to one file, each way from 0 to 1.
#[derive(Default)]
pub struct Mentioned {
    /// It names something that the file defines.
    by_name: f64,
    /// It gives the file's path, or quotes a message in it.
    by_text: f64,
    /// Where the strongest mention leads.
    pub place: Option<Place>,
    strongest: f64,
}

impl Mentioned {
    pub fn bonus(&self) -> f64 {
        WEIGHTS.definition * self.by_name + WEIGHTS.mention * self.by_text
    }

    /// Whether its place is a better answer than the passage that has most of the question's words.
    pub fn is_strong(&self) -> bool {
        self.bonus() >= WEIGHTS.definition * 0.7
    }

    fn add(&mut self, way: fn(&mut Self) -> &mut f64, strength: f64, place: Option<Place>) {
        let sum = way(self);
        *sum += strength * (1.0 - *sum).max(0.0);
        if strength > self.strongest && place.is_some() {
            (self.strongest, self.place) = (strength, place);
        }
    }
}

/// The files that the question names, or that define what it names, or hold its messages.
pub fn files(wiki: &Wiki, index: &Index, question: &Question) -> BTreeMap<RelPath, Mentioned> {
    let project = &wiki.project;
    let mut found: BTreeMap<RelPath, Mentioned> = BTreeMap::new();
    let mut add = |path: &RelPath, way, strength, place| {
        found
            .entry(path.clone())
            .or_default()
            .add(way, strength, place)
    };
    let place_of = |path: &RelPath, line: u32| {
        let outline = project.source(path.as_str()).and_then(|it| it.outline());
        let holder = outline.and_then(|it| {
            it.definitions
                .iter()
                .rposition(|it| it.lines.contains(line) && it.kind != Kind::Field)
        });
        Some((
            holder
                .zip(outline)
                .map_or(Lines::one(line), |(at, it)| it.definitions[at].lines),
            holder.map(|at| at as u32),
        ))
    };
    for (name, weight) in question.names.iter().take(150) {
        let mut definitions = definitions_of(wiki, name);
        if definitions.is_empty() {
            definitions = name
                .rsplit_once(['.', ':'])
                .map(|(_, last)| definitions_of(wiki, last))
                .unwrap_or_default();
        }
        let best = definitions
            .first()
            .map(|(source, it)| (source.role, it.kind == Kind::Field));
        definitions.retain(|(source, it)| {
            Some((source.role, it.kind == Kind::Field)) == best && !it.is_test
        });
        let files: std::collections::BTreeSet<&RelPath> =
            definitions.iter().map(|(source, _)| &source.path).collect();
        for (source, it) in definitions.iter().filter(|_| files.len() <= 12) {
            let strength = weight / (definitions.len() as f64).sqrt()
                * if it.kind == Kind::Field {
                    NAMED_FIELD
                } else {
                    1.0
                };
            add(
                &source.path,
                |it| &mut it.by_name,
                strength,
                place_of(&source.path, it.line),
            );
        }
    }
    let modules = question
        .names
        .keys()
        .filter(|it| it.matches('.').count() >= 1)
        .flat_map(|name| {
            name.match_indices('.')
                .map(|(at, _)| &name[..at])
                .skip(1)
                .chain([*name])
        });
    let modules = modules
        .filter_map(|module| Some((Language::module_files(module).into_iter().next()?, None)));
    for (written, line) in question
        .paths
        .iter()
        .map(|it| (it.path.clone(), it.line))
        .chain(modules.take(100))
    {
        // A trace's paths start on another machine.
        let tails = std::iter::once(written.as_str())
            .chain(written.match_indices('/').map(|(at, _)| &written[at + 1..]));
        let own = tails
            .filter(|tail| {
                tail.contains('/') || !written.contains('/') || project.sources.contains_key(*tail)
            })
            .map(|tail| wiki.links().ending_with(tail))
            .find(|files| !files.is_empty())
            .unwrap_or_default();
        own.iter()
            .filter(|path| own.len() <= 3 && project.sources.contains_key(**path))
            .for_each(|path| {
                add(
                    path,
                    |it| &mut it.by_text,
                    NAMED_PATH / own.len() as f64,
                    line.and_then(|line| place_of(path, line)),
                )
            });
    }
    for message in &question.messages {
        let find =
            |text: &str| occurrences::in_sources(&wiki.project, index, text, &RelPath::root(), 10);
        let mut places = find(message);
        // What it quotes was filled in when it was printed.
        let fixed = message
            .split(['"', '\'', '`'])
            .step_by(2)
            .map(str::trim)
            .max_by_key(|it| it.len());
        if let Some(fixed) = fixed
            .filter(|it| places.is_empty() && it != message && it.len() >= 12 && it.contains(' '))
        {
            places = find(fixed);
            places.retain(|it| it.source.role == Role::Code);
        }
        places.iter().filter(|_| places.len() <= 3).for_each(
            |occurrences::FileMatches { source, lines }| {
                add(
                    &source.path,
                    |it| &mut it.by_text,
                    1.0 / places.len() as f64,
                    place_of(&source.path, lines[0].number),
                )
            },
        );
    }
    found
}

fn definitions_of<'a>(
    wiki: &'a Wiki,
    name: &str,
) -> Vec<(&'a crate::model::Source, &'a crate::code::Definition)> {
    names::symbols(wiki, name)
        .into_iter()
        .map(|it| (it.source, it.definition))
        .collect()
}
