//! The uses that a change has left behind: of a name or a route that is gone, or with the arguments of an old signature.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Change, Edit, FileEdit, Part, RouteChange, RouteEdit, routes};
use crate::base::{Lines, RelPath};
use crate::code::{Import, Parameters, Reference};
use crate::graph::{self, Certainty, Route, Use};
use crate::model::{Project, Source, Symbol};
use crate::retrieval::{names, occurrences};
use crate::search::Index;

/// How many removed definitions, and how many new signatures, have their uses checked.
pub(super) const MAX_CHECKED: usize = 200;

pub struct Breakage<'a> {
    pub source: &'a Source,
    pub line: u32,
    pub fault: Fault<'a>,
    /// False if the name may mean something else.
    pub is_sure: bool,
}

#[derive(Clone, Copy)]
pub enum Fault<'a> {
    /// It names this definition of the project as it was.
    Name(Symbol<'a>),
    /// It imports a file that is gone.
    File(&'a Source),
    /// Its arguments suit this definition as it was, and not as it is.
    Arguments(Symbol<'a>),
    /// It requests this route of the project as it was.
    Route(&'a Route),
}

/// Those of one cause stand together.
pub(super) fn of<'a>(
    change: Change<'a>,
    files: &[FileEdit<'a>],
    route_edits: &[RouteEdit<'a>],
    index: &Index,
) -> Vec<Breakage<'a>> {
    let edits = || {
        files
            .iter()
            .flat_map(|file| file.edits.iter().map(move |edit| (file, edit)))
    };
    let mut seen = FxHashSet::default();
    let lost: Vec<Symbol> = edits()
        .filter_map(|(_, edit)| edit.lost())
        .filter(|&Symbol { source, definition }| seen.insert((&source.path, &definition.qualified)))
        .take(MAX_CHECKED)
        .collect();
    let gone = files
        .iter()
        .filter(|file| file.is_moved || file.new.is_none());
    let gone: Vec<&Source> = gone.filter_map(|file| file.old).take(MAX_CHECKED).collect();
    let signatures: Vec<Signature> = edits()
        .filter_map(|(file, edit)| Signature::of(file, edit))
        .take(MAX_CHECKED)
        .collect();

    let of_names = lost
        .par_iter()
        .flat_map_iter(|&old| uses_of_lost(change, old, index));
    let of_files = gone
        .par_iter()
        .flat_map_iter(|old| imports_of_file(change, old));
    let of_calls = signatures
        .par_iter()
        .flat_map_iter(|signature| signature.outdated_calls(change));
    let mut breakages: Vec<Breakage> = of_names.chain(of_files).chain(of_calls).collect();
    for edit in route_edits {
        if edit.kind == RouteChange::Removed {
            breakages.extend(routes::requests_left_behind(change, edit.route));
        }
    }
    breakages
}

/// The project as it was says what a name meant. If it is written as then and means nothing, it is left behind.
fn uses_of_lost<'a>(change: Change<'a>, old: Symbol<'a>, index: &Index) -> Vec<Breakage<'a>> {
    let now = &change.now.project;
    let name = old.definition.name();
    // A plain word on a value of unknown type is as likely a library's.
    let is_telling = names::is_identifier(name) && now.symbols_named(name).next().is_none();
    let may_be_inherited = has_unknown_base(now, old);

    let mut found = imports_of_name(change, old);
    for usage in graph::callers(&change.before.project, old) {
        let is_sure = usage.certainty == Certainty::Sure && !may_be_inherited;
        if let Some(source) = now.source(usage.source.path.as_str())
            && (is_sure || is_telling)
        {
            let lines = repeats_of(now, source, &usage, name).into_iter();
            found.extend(lines.map(|line| Breakage {
                source,
                line,
                fault: Fault::Name(old),
                is_sure,
            }));
        }
    }
    if is_telling {
        for file in occurrences::unparsed(now, index, name, &RelPath::root()) {
            found.extend(file.lines.iter().map(|line| Breakage {
                source: file.source,
                line: line.number,
                fault: Fault::Name(old),
                is_sure: false,
            }));
        }
    }
    found.sort_by_key(|it| (!it.is_sure, it.source.role, &it.source.path, it.line));
    let mut seen = FxHashSet::default();
    found.retain(|it| seen.insert((&it.source.path, it.line)));
    found
}

/// Whether the member's type extends one of a library, which may have a member of the same name.
fn has_unknown_base(now: &Project, member: Symbol) -> bool {
    let outline = now
        .source(member.source.path.as_str())
        .and_then(Source::outline);
    let owners = outline.map(|outline| outline.named(member.definition.owner()));
    let types = owners
        .into_iter()
        .flatten()
        .filter(|owner| owner.kind.is_type());
    let mut bases = types.flat_map(|owner| &owner.bases);
    bases.any(|base| now.symbols_named(base).next().is_none())
}

/// The lines of `source` that have `name` as a former use had it, where it leads nowhere.
fn repeats_of(now: &Project, source: &Source, former: &Use, name: &str) -> Vec<u32> {
    let (Some(old), Some(new)) = (former.source.outline(), source.outline()) else {
        return Vec::new();
    };
    let line = Lines::one(former.line);
    let mut on_line = old.references_in(line).iter();
    let Some(written) = on_line.find(|reference| reference.name == name) else {
        return Vec::new();
    };
    let candidates: &[Reference] = if source.digest == former.source.digest {
        new.references_in(line)
    } else {
        &new.references
    };
    // A name that is imported from a library instead leads nowhere in the project, and is sound.
    let is_newly_imported = |import: &Import| {
        let leading_name = written
            .receiver
            .split('.')
            .next()
            .filter(|it| !it.is_empty());
        import.local_name() == leading_name.unwrap_or(name)
            && !old
                .imports
                .iter()
                .any(|other| is_same_import(import, other))
    };
    if new.imports.iter().any(is_newly_imported) {
        return Vec::new();
    }
    let is_dangling = |reference: &&Reference| {
        reference.name == name
            && reference.receiver == written.receiver
            && now.resolver().targets(&source.path, reference).is_empty()
    };
    candidates
        .iter()
        .filter(is_dangling)
        .map(|reference| reference.line)
        .collect()
}

fn is_same_import(a: &Import, b: &Import) -> bool {
    a.module == b.module && a.name == b.name
}

/// The imports that `is_wanted` accepts, each with its file.
fn imports<'a>(
    sources: impl Iterator<Item = &'a Source>,
    is_wanted: impl Fn(&Import) -> bool,
) -> Vec<(&'a Source, &'a Import)> {
    let mut found = Vec::new();
    for source in sources {
        let imports = source
            .outline()
            .into_iter()
            .flat_map(|outline| &outline.imports);
        found.extend(
            imports
                .filter(|import| is_wanted(import))
                .map(|import| (source, import)),
        );
    }
    found
}

fn is_unedited(change: Change, source: &Source, import: &Import) -> bool {
    let old = change.before.project.source(source.path.as_str());
    let outline = old.and_then(Source::outline);
    outline.is_some_and(|old| old.imports.iter().any(|it| is_same_import(import, it)))
}

fn imports_of_name<'a>(change: Change<'a>, old: Symbol<'a>) -> Vec<Breakage<'a>> {
    let (name, home) = (old.definition.qualified.as_str(), &old.source.path);
    let (now, before) = (
        change.now.project.resolver(),
        change.before.project.resolver(),
    );
    let is_left_behind = |(source, import): &(&Source, &Import)| {
        let user = &source.path;
        let meant_it = if is_unedited(change, source, import) {
            before
                .uses(user)
                .get(home)
                .is_some_and(|names| names.contains(name))
        } else {
            now.files_of_module(user, &import.module).contains(&home)
        };
        meant_it && !now.uses(user).values().any(|names| names.contains(name))
    };
    let mentioning = now
        .paths_mentioning(&[name.into()])
        .filter_map(|path| change.now.project.source(path.as_str()));
    let named = imports(mentioning, |import| import.name.as_deref() == Some(name));
    named
        .into_iter()
        .filter(is_left_behind)
        .map(|(source, import)| Breakage {
            source,
            line: import.line,
            fault: Fault::Name(old),
            is_sure: true,
        })
        .collect()
}

fn imports_of_file<'a>(change: Change<'a>, old: &'a Source) -> Vec<Breakage<'a>> {
    if old.outline().is_none() || change.now.project.exists(&old.path) {
        return Vec::new();
    }
    let name = module_name(old);
    let (now, before) = (
        change.now.project.resolver(),
        change.before.project.resolver(),
    );
    let is_left_behind = |(source, import): &(&Source, &Import)| {
        let user = &source.path;
        if before
            .files_of_module(user, &import.module)
            .contains(&&old.path)
        {
            return now.files_of_module(user, &import.module).is_empty();
        }
        // The module may be what is taken from a package, and may have become a folder.
        let is_namesake = |path: &RelPath| path.stem() == name || path.folder().name() == name;
        import.name.as_deref() == Some(name)
            && is_unedited(change, source, import)
            && before.uses(user).contains_key(&old.path)
            && !now.uses(user).keys().any(is_namesake)
    };
    let names_it =
        |import: &Import| import.module.contains(name) || import.name.as_deref() == Some(name);
    let mut found = imports(change.now.project.sources_in(&RelPath::root()), names_it);
    found.retain(is_left_behind);
    found.dedup_by_key(|(source, import)| (&source.path, import.line));
    let breakage = |(source, import): (&'a Source, &Import)| Breakage {
        source,
        line: import.line,
        fault: Fault::File(old),
        is_sure: true,
    };
    found.into_iter().map(breakage).collect()
}

/// What an import calls the file.
pub(super) fn module_name(source: &Source) -> &str {
    let path = &source.path;
    if source
        .language()
        .is_some_and(|language| language.is_folder_module(path))
    {
        return path.folder_str().rsplit('/').next().unwrap_or_default();
    }
    path.stem()
}

/// A function whose parameters have changed.
struct Signature<'a> {
    symbol: Symbol<'a>,
    old: Parameters,
    new: Parameters,
}

impl<'a> Signature<'a> {
    fn of(file: &FileEdit<'a>, edit: &Edit<'a>) -> Option<Self> {
        let Edit::Changed { old, new, part } = *edit else {
            return None;
        };
        // A call may mean another overload.
        let namesakes = new.source.outline()?.named(&new.definition.qualified);
        if part == Part::Form || !new.definition.kind.is_callable() || namesakes.len() > 1 {
            return None;
        }
        let language = new.source.language()?;
        let signature = Self {
            symbol: new,
            old: language.parameters(old.definition, file.old_text())?,
            new: language.parameters(new.definition, file.new_text())?,
        };
        (signature.old != signature.new).then_some(signature)
    }

    fn outdated_calls(&self, change: Change<'a>) -> Vec<Breakage<'a>> {
        let project = &change.now.project;
        let mut uses = graph::callers(project, self.symbol);
        let is_unique = project.symbols_named(self.symbol.definition.name()).count() == 1;
        uses.retain(|usage| usage.certainty == Certainty::Sure || is_unique);
        let by_file = uses.chunk_by(|a, b| a.source.path == b.source.path);
        by_file
            .flat_map(|uses| self.outdated_in_file(change, uses))
            .collect()
    }

    fn outdated_in_file(&self, change: Change<'a>, uses: &[Use<'a>]) -> Vec<Breakage<'a>> {
        let source = uses[0].source;
        let (Some(language), Some(text)) = (source.language(), change.now.project.text(source))
        else {
            return Vec::new();
        };
        let old_text = change
            .before
            .project
            .text_at(source.path.as_str())
            .unwrap_or_default();
        let definition = self.symbol.definition;
        // A constructor is called by the name of its type.
        let owner = definition.owner().rsplit('.').next().unwrap_or_default();
        let is_constructor = language.is_constructor(definition);
        let names = [Some(definition.name()), is_constructor.then_some(owner)];
        let is_outdated = |usage: &&Use| {
            let mut names = names.iter().flatten();
            let Some(call) = names.find_map(|name| language.call(&text, usage.line, name)) else {
                return false;
            };
            let is_unedited = || old_text.contains(call.text);
            self.old.accepts(&call)
                && (!self.new.accepts(&call)
                    || (self.new.reorders(&self.old, &call) && is_unedited()))
        };
        let breakage = |usage: &Use<'a>| Breakage {
            source,
            line: usage.line,
            fault: Fault::Arguments(self.symbol),
            is_sure: usage.certainty == Certainty::Sure,
        };
        uses.iter().filter(is_outdated).map(breakage).collect()
    }
}
