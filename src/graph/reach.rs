//! Which files may use other files than before, after some edits in place.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::RelPath;
use crate::code::{Import, Outline};
use crate::model::Project;

/// With more changed names, looking for them costs as much as resolving every file.
const MOST_NAMES: usize = 20;

/// The edited files, and all that mention a function or a value that came, went or changed its kind.
pub struct Reach {
    edited: Vec<RelPath>,
    names: Vec<String>,
}

impl Reach {
    /// `None` where the edits may reach files that do not mention what changed: through imports, types or aliases.
    pub fn of(project: &Project, edits: &[(RelPath, Arc<Outline>)]) -> Option<Self> {
        let mut names = FxHashSet::default();
        for (path, old) in edits {
            let new = project.source(path.as_str())?.outline()?;
            let unplaced = |it: &Import| Import { line: 0, ..it.clone() };
            if !old.imports.iter().map(unplaced).eq(new.imports.iter().map(unplaced)) {
                return None;
            }
            let mut balance: FxHashMap<_, i32> = FxHashMap::default();
            for (outline, sign) in [(&**old, -1), (new, 1)] {
                for it in &outline.definitions {
                    let holder = it.parent.and_then(|at| outline.definitions.get(at as usize)).map(|it| it.kind);
                    let traits =
                        (&it.qualified, &it.bases, holder, it.visibility as u8, it.is_declaration, it.is_value());
                    *balance.entry((it.name(), it.kind, traits)).or_default() += sign;
                }
            }
            for ((name, kind, _), _) in balance.into_iter().filter(|(_, count)| *count != 0) {
                if kind.holds_members() {
                    return None;
                }
                names.insert(name.to_owned());
            }
        }
        let edited = edits.iter().map(|(path, _)| path.clone()).collect();
        let reach = Self { edited, names: names.into_iter().collect() };
        let outlines = || project.sources.par_iter().filter_map(|(_, source)| source.outline());
        (reach.names.is_empty() || (reach.names.len() <= MOST_NAMES && !outlines().any(|it| reach.is_passed_on_by(it))))
            .then_some(reach)
    }

    pub fn includes(&self, project: &Project, path: &RelPath) -> bool {
        let mentions = |outline: &Outline| {
            outline.imports.iter().any(|it| self.has(it.local_name()))
                || outline.references.iter().any(|it| self.has(&it.name) || self.is_part_of(&it.receiver))
        };
        self.edited.contains(path)
            || (!self.names.is_empty()
                && project.source(path.as_str()).and_then(|it| it.outline()).is_some_and(mentions))
    }

    /// Whether a changed name goes on under another one.
    fn is_passed_on_by(&self, outline: &Outline) -> bool {
        let renames = |it: &Import| {
            (it.alias.is_some() && it.name.as_ref().is_some_and(|name| self.has(name)))
                || self.names.iter().any(|name| it.module.ends_with(name))
        };
        outline.imports.iter().any(renames)
            || outline.definitions.iter().flat_map(|it| &it.bases).any(|it| self.has(it))
    }

    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|it| it == name)
    }

    fn is_part_of(&self, dotted: &str) -> bool {
        self.names.iter().any(|name| dotted.len() >= name.len() && dotted.contains(name))
    }
}
