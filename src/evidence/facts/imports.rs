//! Where the names come from that evidence uses.
//!
//! A name has the same origin if its import reads the same and leads to a file of the same name, or if it leads
//! to the same thing by another way, as it does after a module has moved.

use std::collections::BTreeSet;

use super::mentions::Mention;
use super::{Collector, FactKind, Keeping};
use crate::base::text::list;
use crate::code::{Definition, Import};
use crate::evidence::extract::{hash, span_contains};
use crate::model::Source;

/// The name of the fact that the file had an import of all of a module's names.
const WILDCARD: &str = "*";
const MAX_IMPORTS: usize = 30;
/// How many of the project's modules a name is followed through.
const MAX_REEXPORTS: usize = 4;

type Symbols<'a> = Vec<(&'a Source, &'a Definition)>;

impl<'a> Collector<'_, 'a> {
    pub(super) fn read_imports(&mut self, mentions: &[Mention]) {
        let Some(outline) = self.source.outline() else {
            return;
        };
        let wildcards: Vec<&Import> = outline
            .imports
            .iter()
            .filter(|it| it.is_wildcard())
            .collect();
        let mut seen = BTreeSet::new();
        let mut has_unknown_names = false;
        let mut kept = 0;
        for mention in mentions
            .iter()
            .filter(|it| it.reference.receiver.is_empty())
        {
            let name = mention.reference.name.as_str();
            if !seen.insert(name) || kept == MAX_IMPORTS {
                continue;
            }
            let mut imports: Vec<&'a Import> = outline.imports.iter().collect();
            imports.retain(|it| {
                it.local_name() == name && !it.is_own_export() && self.is_in_reach(it)
            });
            let targets = self.targets_through(name, mentions);
            has_unknown_names |= imports.is_empty() && targets.is_empty();
            if targets.is_empty()
                && let [import] = imports[..]
            {
                self.read_passed_on(name, import);
            }
            kept += usize::from(self.add_origin(name, &imports, targets, &wildcards));
        }
        // Such a name may get an import of its own, and mean what it did.
        let keeping = match has_unknown_names && !wildcards.is_empty() {
            true => Keeping::Kept,
            false => Keeping::Spare,
        };
        self.add(
            FactKind::Import,
            WILDCARD,
            vec![hash([WILDCARD])],
            keeping,
            String::new(),
        );
        self.read_sole_library(&outline.imports, has_unknown_names);
    }

    /// Where a library's name comes from, if a module of the project only passes it on.
    fn read_passed_on(&mut self, name: &str, mut import: &'a Import) -> Option<()> {
        let project = self.context.project;
        let mut source = self.source;
        for _ in 0..MAX_REEXPORTS {
            let Some(path) = project.resolver().module_file(&source.path, &import.module) else {
                break;
            };
            source = project.source(path.as_str())?;
            self.context
                .inputs
                .insert(source.path.clone(), source.digest);
            let wanted = import.name.as_deref()?;
            import = source
                .outline()?
                .imports
                .iter()
                .find(|it| it.local_name() == wanted)?;
        }
        // The name may come to be imported directly, and then have the same origin.
        let keeping = if source.path == self.source.path {
            Keeping::Spare
        } else {
            Keeping::Kept
        };
        let origin = self.origin(import, import.name.as_deref());
        let reason = format!("{name} now comes from {origin}");
        self.add(
            FactKind::Import,
            &format!("origin.{name}"),
            vec![hash([origin])],
            keeping,
            reason,
        );
        Some(())
    }

    /// An import that lists no names says where a name comes from only if it is the one of its kind.
    fn read_sole_library(&mut self, imports: &[Import], has_unknown_names: bool) {
        let resolver = self.context.project.resolver();
        let libraries: Vec<&str> = imports
            .iter()
            .filter(|it| it.lists_no_names())
            .map(|it| it.module.as_str())
            .filter(|module| {
                !module.starts_with('.')
                    && resolver.module_file(&self.source.path, module).is_none()
            })
            .collect();
        let keeping = match libraries.len() == 1 && has_unknown_names {
            true => Keeping::Kept,
            false => Keeping::Spare,
        };
        let hashes = libraries.iter().map(|module| hash([module])).collect();
        let reason = format!("its names now come from {}", list(&libraries, 3));
        if !libraries.is_empty() {
            self.add(FactKind::Library, "", hashes, keeping, reason);
        }
    }

    /// Returns whether the origin is one to record.
    fn add_origin(
        &mut self,
        name: &str,
        imports: &[&Import],
        targets: Symbols<'a>,
        wildcards: &[&Import],
    ) -> bool {
        let origins: BTreeSet<String> = imports
            .iter()
            .map(|it| self.origin(it, it.name.as_deref()))
            .collect();
        let written = Vec::from_iter(origins).join(" or ");
        let reason = match written.as_str() {
            "" => format!("{name} now means something else"),
            _ => format!("{name} now comes from {written}"),
        };
        let is_recorded = self.is_recorded(FactKind::Import, name);
        let in_files = |symbols: &[(&Source, &Definition)]| {
            let files: BTreeSet<&str> = symbols
                .iter()
                .map(|(source, _)| source.path.stem())
                .collect();
            hash([written.as_str()].into_iter().chain(files))
        };

        // With no import, only a name that several files define can come to mean another thing unseen.
        let is_kept = !imports.is_empty()
            || targets
                .iter()
                .any(|(source, it)| source.path != self.source.path && !self.is_unique(it));
        if !is_kept && !is_recorded {
            return false;
        }
        let mut hashes = vec![in_files(&targets)];
        hashes.extend(self.identity(&targets));
        let is_foreign =
            targets.is_empty() && self.context.project.resolver().named(name).is_empty();
        let keeping = if !is_kept {
            Keeping::Spare
        } else if is_foreign && !self.is_recorded(FactKind::Import, WILDCARD) {
            Keeping::Watched
        } else {
            Keeping::Kept
        };
        self.add(FactKind::Import, name, hashes, keeping, reason.clone());

        if is_recorded {
            // The import may read as it did, and now be followed to its file, or no longer be.
            let mut others = vec![in_files(&[])];
            if targets.is_empty() {
                others.extend(
                    self.files_that_may_be_meant(name)
                        .iter()
                        .map(|it| hash([written.as_str(), it])),
                );
            }
            if imports.is_empty() {
                others.extend(
                    wildcards
                        .iter()
                        .map(|it| hash([self.origin(it, Some(name))])),
                );
            }
            self.add(FactKind::Import, name, others, Keeping::Spare, reason);
        }
        is_kept
    }

    /// As the import says it, in one spelling.
    fn origin(&self, import: &Import, name: Option<&str>) -> String {
        let mut origin = import.module.to_string();
        let same_modules = self
            .version
            .language
            .map_or(&[][..], |it| it.evidence_rules().same_modules);
        for (start, same) in same_modules {
            if let Some(rest) = format!("{origin}::").strip_prefix(start) {
                origin = format!("{same}{rest}").trim_end_matches(':').to_owned();
            }
        }
        match name {
            Some(name) if !import.is_default() => format!("{origin}.{name}"),
            _ => origin,
        }
    }

    /// An import in a function or a module holds only there.
    fn is_in_reach(&self, import: &Import) -> bool {
        let scope = self
            .source
            .outline()
            .and_then(|it| it.enclosing_definition(import.line));
        scope.is_none_or(|scope| {
            let is_shared =
                |own| span_contains(&scope.span, own) || span_contains(own, &scope.span);
            scope.lines.count() == 1 || self.own.iter().any(is_shared)
        })
    }

    /// What the name means, or for a module, the members of it that are used.
    fn targets_through(&self, name: &str, mentions: &[Mention]) -> Symbols<'a> {
        let definitions_of = |matches: &dyn Fn(&Mention) -> bool| {
            let used = mentions.iter().filter(|it| matches(it));
            let mut ids: Vec<_> = used.flat_map(|it| it.meaning.definitions.clone()).collect();
            ids.sort();
            self.symbols(&ids)
        };
        let named =
            definitions_of(&|it| it.reference.receiver.is_empty() && it.reference.name == name);
        if !named.is_empty() {
            return named;
        }
        definitions_of(&|it| it.reference.receiver.split('.').next() == Some(name))
    }

    fn files_that_may_be_meant(&self, name: &str) -> Vec<&'a str> {
        let outline = self.source.outline();
        let imports = outline.into_iter().flat_map(|it| it.imports.iter());
        let imported = imports
            .filter(|it| it.local_name() == name)
            .filter_map(|it| it.name.as_deref());
        let namesakes = imported.chain([name]).flat_map(|name| self.namesakes(name));
        namesakes.map(|(source, _)| source.path.stem()).collect()
    }

    /// What tells these definitions from all others, wherever they stand: their names, or else their code.
    fn identity(&mut self, targets: &[(&'a Source, &'a Definition)]) -> Option<String> {
        let mut parts = BTreeSet::new();
        for &(source, definition) in targets {
            parts.insert(definition.qualified.to_string());
            // A value is compared in its own right, wherever it comes from.
            if !definition.is_value() && !self.is_unique(definition) {
                parts.extend(
                    self.context
                        .version(source)?
                        .plain_symbol(&definition.qualified),
                );
            }
        }
        (!parts.is_empty()).then(|| hash(parts))
    }

    fn is_unique(&self, definition: &Definition) -> bool {
        let mut namesakes = self.namesakes(definition.name());
        namesakes.retain(|(source, it)| {
            it.qualified == definition.qualified
                && it.kind == definition.kind
                && !it.is_declaration
                && source.role == self.source.role
        });
        namesakes.len() <= 1
    }
}
