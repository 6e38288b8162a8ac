//! After some files were edited, which files must have their dependencies resolved again.

use std::collections::BTreeSet;
use std::sync::Arc;

use memchr::memmem::Finder;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::base::RelPath;
use crate::code::{Definition, Import, Kind, Outline};
use crate::model::Project;

/// With more changed names, looking for them costs as much as resolving every file.
const MAX_CHANGED_NAMES: usize = 20;

/// The edited files, and all that mention a function or a value that came, went or changed its kind.
pub struct Reach {
    pub files: BTreeSet<RelPath>,
}

/// All of a definition that bears on how names resolve to it.
#[derive(PartialEq, Eq, Hash)]
struct Shape<'a> {
    name: &'a str,
    qualified: &'a str,
    kind: Kind,
    parent_kind: Option<Kind>,
    bases: &'a [SmolStr],
    instance_of: Option<&'a str>,
    visibility: u8,
    is_declaration: bool,
    is_value: bool,
}

impl Reach {
    /// `edits` has each edited file with its former outline. `None` means that everything must be
    /// resolved again: a changed import, type or alias can affect files that never mention it.
    pub fn of(project: &Project, edits: &[(RelPath, Arc<Outline>)]) -> Option<Self> {
        let mut changed_names = FxHashSet::default();
        for (path, old) in edits {
            let new = project.source(path.as_str())?.outline()?;
            if !has_same_imports(old, new) {
                return None;
            }
            for shape in changed_shapes(old, new) {
                if shape.kind.holds_members() {
                    return None;
                }
                changed_names.insert(shape.name);
            }
        }
        if changed_names.len() > MAX_CHANGED_NAMES
            || changed_names
                .iter()
                .any(|name| project.resolver().is_passed_on(name))
        {
            return None;
        }
        let mut files = files_mentioning(project, &changed_names);
        files.extend(edits.iter().map(|(path, _)| path.clone()));
        Some(Self { files })
    }
}

fn has_same_imports(old: &Outline, new: &Outline) -> bool {
    let without_line = |import: &Import| Import {
        line: 0,
        ..import.clone()
    };
    old.imports
        .iter()
        .map(without_line)
        .eq(new.imports.iter().map(without_line))
}

/// The shapes that one outline has more often than the other.
fn changed_shapes<'a>(old: &'a Outline, new: &'a Outline) -> Vec<Shape<'a>> {
    let mut balance: FxHashMap<Shape, i32> = FxHashMap::default();
    for (outline, sign) in [(old, -1), (new, 1)] {
        for definition in &outline.definitions {
            *balance.entry(Shape::of(outline, definition)).or_default() += sign;
        }
    }
    balance.retain(|_, count| *count != 0);
    balance.into_keys().collect()
}

impl<'a> Shape<'a> {
    fn of(outline: &Outline, definition: &'a Definition) -> Self {
        let parent = definition
            .parent
            .and_then(|index| outline.definitions.get(index as usize));
        Self {
            name: definition.name(),
            qualified: &definition.qualified,
            kind: definition.kind,
            parent_kind: parent.map(|parent| parent.kind),
            bases: &definition.bases,
            instance_of: definition.instance_of.as_deref(),
            visibility: definition.visibility as u8,
            is_declaration: definition.is_declaration,
            is_value: definition.is_value(),
        }
    }
}

fn files_mentioning(project: &Project, names: &FxHashSet<&str>) -> BTreeSet<RelPath> {
    if names.is_empty() {
        return BTreeSet::new();
    }
    // Searching the packed bytes saves unpacking the references of every file.
    let finders: Vec<Finder> = names.iter().map(Finder::new).collect();
    let mentions_any = |outline: &Outline| {
        let references = outline.references.bytes();
        finders
            .iter()
            .any(|finder| finder.find(references).is_some())
            || outline
                .imports
                .iter()
                .any(|import| names.contains(import.local_name()))
    };
    project
        .sources
        .par_iter()
        .filter(|(_, source)| source.outline().is_some_and(mentions_any))
        .map(|(path, _)| path.clone())
        .collect()
}
