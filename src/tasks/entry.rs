//! The calls that lead from a program's entry point.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use crate::analysis::Wiki;
use crate::base::{Lines, RelPath};
use crate::code::Definition;
use crate::graph::{self, Call};
use crate::model::{Role, Source, Symbol};

const MAX_ENTRY_POINTS: usize = 8;
const MAX_REACHED: usize = 2_000;
const MAX_STEPS: usize = 16;
/// An entry point that reaches less than one in so many files of code is a script beside a library.
const FILES_FOR_ONE_REACHED: usize = 8;

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub source: &'a Source,
    pub definition: &'a Definition,
    pub depth: usize,
    /// The index of the step that calls it.
    caller: Option<usize>,
}

/// The main calls below the entry point that leads furthest, each caller before what it calls.
/// Empty where no entry point leads far.
pub fn main_path(wiki: &Wiki) -> Vec<Step<'_>> {
    let code = || {
        wiki.project
            .sources
            .values()
            .filter(|source| source.role == Role::Code)
    };
    let tree = code()
        .filter_map(|source| Some(call_tree(wiki, source, source.outline()?.entry_line?)))
        .take(MAX_ENTRY_POINTS)
        .max_by_key(Vec::len)
        .unwrap_or_default();
    let files: FxHashSet<&RelPath> = tree.iter().map(|step| &step.source.path).collect();
    if tree.len() < 3 || files.len() * FILES_FOR_ONE_REACHED < code().count() {
        return Vec::new();
    }
    let mut subtree_sizes = vec![1; tree.len()];
    for (index, step) in tree.iter().enumerate().rev() {
        if let Some(caller) = step.caller {
            subtree_sizes[caller] += subtree_sizes[index];
        }
    }
    // A caller's subtree is larger than its callee's, so it is kept whenever that is.
    let mut kept: Vec<usize> = (0..tree.len()).collect();
    kept.sort_by_key(|&index| Reverse(subtree_sizes[index]));
    kept.truncate(MAX_STEPS);
    kept.sort_by_cached_key(|&index| path_from_root(&tree, index));
    kept.into_iter().map(|index| tree[index]).collect()
}

fn path_from_root(tree: &[Step], index: usize) -> Vec<usize> {
    let mut path: Vec<usize> =
        std::iter::successors(Some(index), |&index| tree[index].caller).collect();
    path.reverse();
    path
}

/// The functions that a program reaches from the line where it starts, breadth first.
fn call_tree<'a>(wiki: &'a Wiki, source: &'a Source, entry_line: u32) -> Vec<Step<'a>> {
    let project = &wiki.project;
    let main = source
        .outline()
        .and_then(|outline| outline.enclosing_definition(entry_line));
    let roots = match main {
        Some(main) => vec![Symbol::new(source, main)],
        None => {
            let script = Lines::new(entry_line, source.line_count);
            functions(graph::calls_in(project, wiki.graph(), source, script))
        }
    };
    let mut seen = FxHashSet::default();
    let mut tree = Vec::new();
    for root in roots {
        if seen.insert(root.id()) {
            tree.push(Step {
                source: root.source,
                definition: root.definition,
                depth: 0,
                caller: None,
            });
        }
    }
    for index in 0..MAX_REACHED {
        let Some(&step) = tree.get(index) else {
            break;
        };
        let caller = Symbol::new(step.source, step.definition);
        for callee in functions(graph::callees(project, wiki.graph(), caller)) {
            if seen.insert(callee.id()) {
                tree.push(Step {
                    source: callee.source,
                    definition: callee.definition,
                    depth: step.depth + 1,
                    caller: Some(index),
                });
            }
        }
    }
    tree
}

fn functions(calls: Vec<Call<'_>>) -> Vec<Symbol<'_>> {
    let targets = calls
        .into_iter()
        .filter_map(|call| Some(call.target?.symbol));
    targets
        .filter(|symbol| symbol.definition.kind.is_callable())
        .collect()
}
