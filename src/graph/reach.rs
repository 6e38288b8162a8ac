//! Which files may use other files than before, after some edits in place.

use std::collections::BTreeSet;
use std::sync::Arc;

use memchr::memmem::Finder;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::RelPath;
use crate::code::{Import, Outline};
use crate::model::Project;

/// With more changed names, looking for them costs as much as resolving every file.
const MOST_NAMES: usize = 20;

/// The edited files, and all that mention a function or a value that came, went or changed its kind.
pub struct Reach {
    pub files: BTreeSet<RelPath>,
}

impl Reach {
    /// `None` where the edits may reach files that do not mention what changed: through imports, types or aliases.
    pub fn of(project: &Project, edits: &[(RelPath, Arc<Outline>)]) -> Option<Self> {
        let mut names = FxHashSet::default();
        for (path, old) in edits {
            let new = project.source(path.as_str())?.outline()?;
            let unplaced = |it: &Import| Import {
                line: 0,
                ..it.clone()
            };
            if !old
                .imports
                .iter()
                .map(unplaced)
                .eq(new.imports.iter().map(unplaced))
            {
                return None;
            }
            let mut balance: FxHashMap<_, i32> = FxHashMap::default();
            for (outline, sign) in [(&**old, -1), (new, 1)] {
                for it in &outline.definitions {
                    let holder = it
                        .parent
                        .and_then(|at| outline.definitions.get(at as usize))
                        .map(|it| it.kind);
                    let types = (&it.bases, &it.instance_of);
                    let traits = (
                        &it.qualified,
                        types,
                        holder,
                        it.visibility as u8,
                        it.is_declaration,
                        it.is_value(),
                    );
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
        if names.len() > MOST_NAMES
            || names
                .iter()
                .any(|name| project.resolver().is_passed_on(name))
        {
            return None;
        }
        let finders: Vec<Finder> = names.iter().map(Finder::new).collect();
        let mentions = |outline: &Outline| {
            finders
                .iter()
                .any(|it| it.find(outline.references.bytes()).is_some())
                || outline
                    .imports
                    .iter()
                    .any(|it| names.contains(it.local_name()))
        };
        let others = project
            .sources
            .par_iter()
            .filter(|(_, it)| !names.is_empty() && it.outline().is_some_and(mentions));
        let mut files: BTreeSet<RelPath> = others.map(|(path, _)| path.clone()).collect();
        files.extend(edits.iter().map(|(path, _)| path.clone()));
        Some(Self { files })
    }
}
