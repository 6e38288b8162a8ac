//! Which names are local variables, so that renaming one can be told from using another.
//!
//! In doubt a name is not local: that costs a needless mark, where the opposite would hide a change. The
//! parameters of a definition are not local, since its callers and its readers know them by name.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use tree_sitter::Node;

use super::guards::children_with_fields;
use crate::code::languages::node_kinds;
use crate::code::spec::{Site, Spec, names, repeats_of_field};
use crate::code::type_rules::{Mode, Part};
use crate::code::{Language, Quirk};

/// Bounds the work on a huge pattern, and on a name that is declared again and again.
const MAX_SEARCH: usize = 60;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Variables {
    /// In the order of their declarations.
    pub(super) locals: Vec<Local>,
    /// Each place that names a local, with its index in `locals`.
    pub(super) uses: Vec<(Range<usize>, usize)>,
    /// The other variables that are read in a way which outlines do not list, as inside a string.
    unlisted: Vec<Range<usize>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Local {
    /// Up to the end of its first value.
    pub declaration: Range<usize>,
    /// How many locals its outermost function declares before it.
    pub ordinal: usize,
    /// How many that function declares in all, and how often this one is named.
    pub among: usize,
    pub use_count: usize,
}

impl Variables {
    pub(super) fn uses_in(&self, span: &Range<usize>) -> &[(Range<usize>, usize)] {
        let first = self.uses.partition_point(|(it, _)| it.start < span.start);
        let count = self.uses[first..].partition_point(|(it, _)| it.end <= span.end);
        &self.uses[first..first + count]
    }

    /// The places in `span` that name a local.
    pub fn locals_in(&self, span: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.uses_in(span).iter().map(|(place, _)| place.clone())
    }

    /// The declarations of those locals.
    pub fn declarations_of(&self, span: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let uses = self.uses_in(span).iter();
        uses.map(|(_, local)| self.locals[*local].declaration.clone())
    }

    pub fn unlisted_in(&self, span: &Range<usize>) -> &[Range<usize>] {
        let first = self.unlisted.partition_point(|it| it.start < span.start);
        let count = self.unlisted[first..].partition_point(|it| it.end <= span.end);
        &self.unlisted[first..first + count]
    }
}

/// Where a local can be named.
struct Reach {
    local: usize,
    span: Range<usize>,
    /// Its own value, in which its name still means something else.
    except: Range<usize>,
}

/// One node's declaration of the names in a pattern.
struct Declaration<'t> {
    mode: Mode,
    pattern: Node<'t>,
    value: Option<Node<'t>>,
}

pub(super) struct VariablesReader {
    language: Language,
    spec: &'static Spec,
    variables: Variables,
    /// The outermost function around the walk, and the index of its first local.
    function: Range<usize>,
    first_local: usize,
    reaches: FxHashMap<SmolStr, Vec<Reach>>,
    /// The local that a name in a pattern declares, by the name's offset.
    declared: FxHashMap<usize, usize>,
    /// What the function has named that is not local. Assigning to it declares nothing.
    outer_names: FxHashSet<SmolStr>,
    follows_dot: bool,
}

impl VariablesReader {
    pub fn new(language: Language) -> Self {
        Self {
            language,
            spec: language.spec(),
            variables: Variables::default(),
            function: 0..0,
            first_local: 0,
            reaches: FxHashMap::default(),
            declared: FxHashMap::default(),
            outer_names: FxHashSet::default(),
            follows_dot: false,
        }
    }

    pub fn finish(mut self) -> Variables {
        // The names in a string's text are read before those in its interpolations.
        self.variables.uses.sort_by_key(|(span, _)| span.start);
        let Variables { locals, uses, .. } = &mut self.variables;
        for (_, local) in uses.iter() {
            locals[*local].use_count += 1;
        }
        for function in locals.chunk_by_mut(|_, next| next.ordinal > 0) {
            let count = function.len();
            function.iter_mut().for_each(|local| local.among = count);
        }
        self.variables
    }

    pub fn enter(&mut self, site: &Site, field: Option<&str>) {
        let node = site.node;
        if self.spec.evidence.unparsed_code.contains(&node.kind()) {
            return self.read_unparsed(site);
        }
        if node.child_count() == 0 {
            return self.read_leaf(site, field);
        }
        if self.function.contains(&node.start_byte()) {
            for declaration in self.declarations(site) {
                self.declare(site, &declaration);
            }
        } else if self.is_function(node.kind()) {
            self.function = node.byte_range();
            self.first_local = self.variables.locals.len();
            self.reaches = FxHashMap::default();
            self.outer_names = FxHashSet::default();
        }
        if node_kinds::is_string(node.kind()) {
            self.read_string(site);
        }
    }

    fn is_function(&self, kind: &str) -> bool {
        let mut definitions = self.spec.definitions.iter();
        self.spec.closures.contains(&kind)
            || definitions
                .any(|(it, made)| *it == kind && made.is_callable() && node_kinds::is_routine(kind))
    }

    fn declarations<'t>(&self, site: &Site<'_, 't>) -> Vec<Declaration<'t>> {
        let kind = site.node.kind();
        let mut found = Vec::new();
        let mut add = |mode, pattern: Option<Node<'t>>, value: Part| {
            found.extend(pattern.map(|pattern| Declaration {
                mode,
                pattern,
                value: value.of(site),
            }));
        };
        for (bound, binding) in self.spec.types.bindings {
            let declares = match binding.mode {
                Mode::Declare | Mode::Local | Mode::Loop | Mode::Enter => true,
                Mode::Assign => self.spec.types.assignment_declares,
                _ => false,
            };
            if *bound == kind && declares && kind != node_kinds::PARAMETER {
                add(binding.mode, binding.pattern.of(site), binding.value);
                if let Part::Field(field) = binding.pattern {
                    for pattern in repeats_of_field(site.node, field) {
                        add(binding.mode, Some(pattern), binding.value);
                    }
                }
            }
        }
        for (bound, name) in self.spec.evidence.locals {
            if *bound == kind {
                add(Mode::Assign, name.of(site), Part::None);
            }
        }
        if self.spec.closures.contains(&kind) {
            add(
                Mode::Local,
                node_kinds::closure_parameters(site.node),
                Part::None,
            );
        }
        found
    }

    fn declare(&mut self, site: &Site, declaration: &Declaration) {
        let node = site.node;
        let value = declaration.value.map_or(0..0, |value| value.byte_range());
        let end = declaration.pattern.end_byte().max(value.end);
        let has_body = end < node.end_byte();
        let reach = match declaration.mode {
            Mode::Assign | Mode::Enter => node.start_byte()..self.function.end,
            Mode::Local | Mode::Loop if has_body => node.byte_range(),
            _ => node.start_byte()..self.scope_end(site),
        };
        for leaf in declared_leaves(declaration.pattern) {
            let (name, offset) = (site.text_of(leaf), leaf.start_byte());
            let is_reassigned = declaration.mode == Mode::Assign
                && (self.outer_names.contains(name) || self.local_named(name, offset).is_some());
            // A pattern may also name a constant or a variant, and those start with a capital.
            if is_reassigned
                || name.starts_with(char::is_uppercase)
                || self.declared.contains_key(&offset)
            {
                continue;
            }
            let local = self.variables.locals.len();
            self.variables.locals.push(Local {
                declaration: node.start_byte()..end.max(node.start_byte()),
                ordinal: local - self.first_local,
                among: 0,
                use_count: 0,
            });
            self.declared.insert(offset, local);
            self.reaches.entry(name.into()).or_default().push(Reach {
                local,
                span: reach.clone(),
                except: value.clone(),
            });
        }
    }

    fn scope_end(&self, site: &Site) -> usize {
        let mut above = site.ancestors.iter().rev().take(MAX_SEARCH);
        let scope = above.find(|node| node_kinds::is_scope(node.kind()));
        scope.map_or(self.function.end, Node::end_byte)
    }

    fn local_named(&self, name: &str, offset: usize) -> Option<usize> {
        let mut reaches = self.reaches.get(name)?.iter().rev().take(MAX_SEARCH);
        let reach = reaches.find(|it| it.span.contains(&offset) && !it.except.contains(&offset))?;
        Some(reach.local)
    }

    fn read_leaf(&mut self, site: &Site, field: Option<&str>) {
        let node = site.node;
        let name = site.text_of(node);
        if name == "$" {
            return;
        }
        let is_dot = !node.is_named() && self.spec.dots.contains(&name);
        let is_member = std::mem::replace(&mut self.follows_dot, is_dot);
        let is_unlisted = self.spec.evidence.unlisted_names.contains(&node.kind());
        let lacks_sign =
            self.language.has(Quirk::DollarNames) && !site.text_before().ends_with('$');
        if is_member || lacks_sign || !(is_unlisted || node_kinds::is_variable(node.kind())) {
            return;
        }
        if let Some(&local) = self.declared.get(&node.start_byte()) {
            self.variables.uses.push((node.byte_range(), local));
        } else if !node_kinds::is_label(site, field) {
            self.read_name(name, node.byte_range(), is_unlisted);
        } else if site.parent_kind().contains(node_kinds::PARAMETER) {
            self.outer_names.insert(name.into());
        }
    }

    fn read_name(&mut self, name: &str, span: Range<usize>, is_unlisted: bool) {
        if let Some(local) = self.local_named(name, span.start) {
            return self.variables.uses.push((span, local));
        }
        self.outer_names.insert(name.into());
        if is_unlisted {
            self.variables.unlisted.push(span);
        }
    }

    /// The names in such code, but for those in its strings and comments.
    fn read_unparsed(&mut self, site: &Site) {
        let written = site.text_of(site.node);
        for code in written.split('"').step_by(2) {
            let (code, has_comment) = match code.split_once("//") {
                Some((before, _)) => (before, true),
                None => (code, false),
            };
            for name in names(code).filter(|it| !it.starts_with(char::is_numeric)) {
                // `name` is a slice of the file's text.
                let start = name.as_ptr() as usize - site.text.as_ptr() as usize;
                if !site.text[..start].ends_with('.') && !site.text[..start].ends_with("->") {
                    self.variables.unlisted.push(start..start + name.len());
                }
            }
            if has_comment {
                break;
            }
        }
    }

    /// The names that a string reads where the grammar sees only text.
    fn read_string(&mut self, site: &Site) {
        let Some(opening) = self.spec.evidence.string_opening else {
            return;
        };
        let written = site.text_of(site.node);
        for (index, _) in written.match_indices(opening) {
            let after = &written[index + 1..];
            if !after.starts_with(char::is_alphabetic)
                || written[..index].ends_with([opening, '\\'])
            {
                continue;
            }
            let name = names(after)
                .next()
                .and_then(|name| name.split(opening).next());
            let name = name.unwrap_or_default();
            let start = site.node.start_byte() + index + 1;
            self.read_name(name, start..start + name.len(), true);
        }
    }
}

/// The names that a pattern binds.
fn declared_leaves(pattern: Node) -> Vec<Node> {
    let mut leaves = Vec::new();
    let mut pending = vec![pattern];
    for _ in 0..MAX_SEARCH {
        let Some(node) = pending.pop() else {
            break;
        };
        if node.child_count() == 0 {
            leaves.extend(node_kinds::is_variable(node.kind()).then_some(node));
        } else if !node_kinds::is_access(node.kind()) {
            let children = children_with_fields(node).into_iter().rev();
            let bound = children.filter(|(_, field)| node_kinds::may_bind(*field));
            pending.extend(bound.map(|(child, _)| child));
        }
    }
    leaves
}
