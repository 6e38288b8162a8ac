//! What the project has gained for its users since the wiki was begun, one feature at a time.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::mentions::{Mentions, Name, is_compound, tokens};
use super::past::{Past, Since, code_lines};
use crate::analysis::is_tooling;
use crate::code::{Kind, Visibility};
use crate::model::{Project, Role, Source, Symbol};

/// What a new module weighs though nothing speaks of it.
const MODULE_WEIGHT: u32 = 2;
/// Anything lighter is only named, and is no reason for a task.
const MIN_WEIGHT: u32 = 2;

/// In the order in which they stand for a feature, where they weigh the same.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Novelty {
    /// A definition in a file that is new as a whole.
    Module,
    Definition,
    Parameter,
    /// A word that nothing defines, such as a flag, a key or a variable of the environment.
    Setting,
}

pub struct Addition<'a> {
    pub novelty: Novelty,
    pub name: Name,
    pub source: &'a Source,
    /// The new definition, or the one in which the new name stands.
    pub symbol: Option<Symbol<'a>>,
    /// Its index among the [`Mentions`].
    pub announcement: Option<usize>,
    weight: u32,
}

/// Additions that belong together, such as a type, the parameter that takes it and the flag that sets it.
pub struct Feature<'a> {
    pub main: Addition<'a>,
    pub others: Vec<Addition<'a>>,
}

pub struct Additions<'a> {
    /// The weightiest first.
    pub features: Vec<Feature<'a>>,
    /// New public definitions that nothing speaks of.
    pub minor: Vec<Addition<'a>>,
    pub mentions: Mentions<'a>,
    /// The product's files of code that have changed.
    pub sources: Vec<&'a Source>,
}

impl Addition<'_> {
    /// What to cite for it.
    pub fn address(&self) -> String {
        match self.symbol {
            Some(symbol) => symbol.address(),
            None => self.source.path.to_string(),
        }
    }

    pub fn is_definition(&self) -> bool {
        self.novelty <= Novelty::Definition
    }

    fn belongs_with(&self, main: &Self) -> bool {
        let has_name_of =
            |long: &Name, short: &Name| short.is_telling && long.phrase.contains(&short.phrase);
        self.name.phrase == main.name.phrase
            || has_name_of(&self.name, &main.name)
            || (self.announcement.is_some() && self.announcement == main.announcement)
            || (main.novelty == Novelty::Module && self.source.path == main.source.path)
    }
}

impl Feature<'_> {
    /// One that took many new names is a larger one.
    fn weight(&self) -> u32 {
        let names: BTreeSet<&str> = self
            .others
            .iter()
            .map(|it| it.name.phrase.as_str())
            .collect();
        self.main.weight + (1 + names.len()).ilog2()
    }
}

impl<'a> Additions<'a> {
    pub fn since(project: &'a Project, since: &Since, past: &Past) -> Self {
        let mentions = Mentions::of(project, since, past);
        let mut finder = Finder {
            project,
            past,
            mentions: &mentions,
            moved: moved_names(project, past),
            found: Vec::new(),
        };
        let sources = since.paths.iter();
        let mut sources: Vec<&Source> = sources
            .filter_map(|it| project.source(it.as_str()))
            .collect();
        sources.retain(|source| source.role == Role::Code && !is_tooling(source));
        for &source in &sources {
            finder.find_definitions(source);
        }
        finder.find_settings(&sources);

        let mut found = finder.found;
        found.sort_by_key(|it| {
            let definition = it.symbol.map(|symbol| symbol.definition);
            let is_type = definition.is_some_and(|it| it.kind.is_type());
            let only_declares =
                definition.is_some_and(|it| it.is_declaration || it.kind == Kind::Field);
            (Reverse(it.weight), it.novelty, !is_type, only_declares)
        });
        let mut features: Vec<Feature> = Vec::new();
        let mut minor = Vec::new();
        for addition in found {
            let is_home = |feature: &Feature| {
                let mut modules = feature
                    .others
                    .iter()
                    .filter(|it| it.novelty == Novelty::Module);
                addition.belongs_with(&feature.main)
                    || modules.any(|it| it.source.path == addition.source.path)
            };
            if let Some(index) = features.iter().position(is_home) {
                features[index].others.push(addition);
            } else if addition.weight >= MIN_WEIGHT {
                features.push(Feature {
                    main: addition,
                    others: Vec::new(),
                });
            } else if addition.is_definition() {
                minor.push(addition);
            }
        }
        features.sort_by_cached_key(|feature| Reverse(feature.weight()));
        Self {
            features,
            minor,
            mentions,
            sources,
        }
    }
}

/// The bare names of the definitions that their files have lost. One of these names elsewhere is not new.
fn moved_names<'p>(project: &Project, past: &'p Past) -> BTreeSet<&'p str> {
    let mut moved = BTreeSet::new();
    for (path, names) in &past.definitions {
        let symbols = project
            .source(path.as_str())
            .into_iter()
            .flat_map(Source::symbols);
        let kept: BTreeSet<&str> = symbols.map(|it| it.definition.qualified.as_str()).collect();
        let lost = names.iter().filter(|name| !kept.contains(name.as_str()));
        moved.extend(lost.filter_map(|name| name.rsplit('.').next()));
    }
    moved
}

struct Finder<'a, 'p> {
    project: &'a Project,
    past: &'p Past,
    mentions: &'p Mentions<'a>,
    moved: BTreeSet<&'p str>,
    found: Vec<Addition<'a>>,
}

impl<'a> Finder<'a, '_> {
    fn find_definitions(&mut self, source: &'a Source) {
        let past = self.past;
        let old_names = past.definitions.get(&source.path);
        let is_new = |qualified: &str, moved: &BTreeSet<&str>| {
            let name = qualified.rsplit('.').next().unwrap_or_default();
            !old_names.is_some_and(|names| names.contains(qualified)) && !moved.contains(name)
        };
        let offered: Vec<Symbol> = source.symbols().filter(|it| is_offered(*it)).collect();
        let is_main = |it: &Symbol| it.definition.owner().is_empty() && !it.definition.is_value();
        // A file that was split off another is no new module.
        let was_moved = |it: &Symbol| is_main(it) && !is_new(&it.definition.qualified, &self.moved);
        let is_new_module = old_names.is_none() && !offered.iter().any(was_moved);

        for &symbol in &offered {
            let definition = symbol.definition;
            if !is_new(&definition.qualified, &self.moved) {
                self.find_parameters(symbol);
                continue;
            }
            // A new type stands for its members.
            let mut owners = offered
                .iter()
                .filter(|it| it.definition.qualified == definition.owner());
            if owners.any(|it| {
                it.definition.kind.is_type() && is_new(&it.definition.qualified, &self.moved)
            }) {
                continue;
            }
            let novelty = if is_new_module && is_main(&symbol) {
                Novelty::Module
            } else {
                Novelty::Definition
            };
            self.add(novelty, definition.name(), source, Some(symbol));
        }
    }

    fn find_parameters(&mut self, symbol: Symbol<'a>) {
        let Symbol { source, definition } = symbol;
        let past = self.past;
        if definition.kind.is_callable()
            && let Some(old) = past.parameters.get(definition.name())
            && let Some(text) = self.project.text(source)
            && let Some(parameters) = source
                .language()
                .and_then(|it| it.parameters(definition, &text))
        {
            for word in parameters.words() {
                if !old.contains(word) && word.starts_with(char::is_lowercase) {
                    self.add(Novelty::Parameter, word, source, Some(symbol));
                }
            }
        }
    }

    /// The words that are new in the code, that the docs write as code, and that nothing defines.
    fn find_settings(&mut self, sources: &[&'a Source]) {
        let (project, past, mentions) = (self.project, self.past, self.mentions);
        let mut wanted = mentions.code_words();
        wanted.retain(|word| {
            (is_compound(word) || word.contains('-'))
                && !past.in_code.contains(*word)
                && project.symbols_named(word).next().is_none()
                && self.found.iter().all(|it| it.name.text != *word)
        });
        for &source in sources {
            let (Some(text), Some(outline)) = (project.text(source), source.outline()) else {
                continue;
            };
            if !wanted
                .iter()
                .any(|it| text.contains(it.trim_start_matches('-')))
            {
                continue;
            }
            for (number, line) in code_lines(&text, outline) {
                // What the code imports or calls, and does not define, is another project's.
                let is_import = outline.imports.iter().any(|it| it.line == number);
                for word in tokens(line) {
                    if is_import || line.contains(&format!("{word}(")) {
                        wanted.remove(word);
                    }
                    // Some libraries declare a flag without its hyphens.
                    let is_bare_flag =
                        || line.contains(&format!("\"{word}\"")) && !past.in_code.contains(word);
                    let mut name = wanted.take(word);
                    if name.is_none() && is_bare_flag() {
                        name = wanted.take(format!("--{word}").as_str());
                    }
                    if let Some(name) = name {
                        let symbol = outline.at(number).map(|it| Symbol::new(source, it));
                        self.add(Novelty::Setting, name, source, symbol);
                    }
                }
            }
        }
    }

    fn add(
        &mut self,
        novelty: Novelty,
        name: &str,
        source: &'a Source,
        symbol: Option<Symbol<'a>>,
    ) {
        let name = Name::new(self.project, name, self.past);
        let (mut announcement, mut weight) = self.mentions.weigh(&name, &source.path);
        if novelty == Novelty::Module {
            // "Add manifests" announces `manifest.py`, whatever its functions are called.
            let file = Name::new(self.project, source.path.stem(), self.past);
            let of_file = self.mentions.weigh(&file, &source.path);
            if file.is_telling && of_file.1 > weight {
                // A point less, so that a definition with the file's name stands for it.
                (announcement, weight) = (of_file.0, of_file.1 - 1);
            }
            weight += MODULE_WEIGHT;
        }
        self.found.push(Addition {
            novelty,
            name,
            source,
            symbol,
            announcement,
            weight,
        });
    }
}

/// Whether other code can use it: it is public, and so is all that holds it.
pub fn is_offered(symbol: Symbol) -> bool {
    let definition = symbol.definition;
    // `__init__` is public, whatever its underscores say.
    let language = symbol.source.language();
    let is_constructor = language.is_some_and(|it| it.is_constructor_name(definition.name()));
    if symbol.is_test() || definition.kind == Kind::Extension {
        return false;
    }
    // A method that is written outside its type has no parent.
    let owner = || {
        let mut symbols = symbol.source.symbols();
        symbols.find(|it| {
            it.definition.kind.is_type() && it.definition.qualified == definition.owner()
        })
    };
    let parent = definition
        .parent
        .and_then(|index| symbol.source.symbol(index));
    let is_in_reach = match parent {
        Some(parent) if parent.definition.kind != Kind::Extension => {
            parent.definition.kind.holds_members() && is_offered(parent)
        }
        _ => definition.owner().is_empty() || owner().is_none_or(is_offered),
    };
    is_in_reach && (definition.visibility == Visibility::Public || is_constructor)
}
