//! What the tree says about code that its tokens do not: what it stands under, what it sets, and which tokens
//! are only one way to write it.

use std::cmp::Reverse;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use tree_sitter::{Node, Tree};

use super::guards::{self, Guard};
use super::literals;
use super::settings::{self, Setting};
use super::variables::{Variables, VariablesReader};
use super::walk::{Visitor, walk};
use crate::base::words::bare_name;
use crate::code::languages::node_kinds;
use crate::code::spec::{Site, Spec};
use crate::code::{Directive, Language, Mode};

/// Each list is in the order of the text.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Syntax {
    pub(super) guards: Vec<Guard>,
    pub directives: Vec<Directive>,
    pub modes: Vec<Mode>,
    /// Decorators, annotations and attributes, but for those of parameters and the idle ones.
    pub attributes: Vec<Range<usize>>,
    /// Those that speak only to a linter.
    pub idle_attributes: Vec<Range<usize>>,
    /// The statements that are the whole body of an `if` or a loop, with no braces.
    pub bare_bodies: Vec<Range<usize>>,
    /// Unnamed functions, and blocks that are passed to a call.
    pub closures: Vec<Range<usize>>,
    /// The bodies of enums.
    pub enums: Vec<Range<usize>>,
    pub settings: Vec<Setting>,
    /// `count++` and the like. Saved hashes need `settings` to be without them.
    pub steps: Vec<Setting>,
    pub variables: Variables,
    /// No two overlap.
    pub(super) respellings: Vec<Respelling>,
}

/// Code that means the same as this one token, or as nothing if that is empty.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Respelling {
    pub span: Range<usize>,
    pub text: SmolStr,
}

struct Reader {
    spec: &'static Spec,
    syntax: Syntax,
    variables: VariablesReader,
    /// The attributes that have been passed, and wait for the node that they belong to.
    pending_attributes: Vec<Range<usize>>,
    /// Where the closures that have been entered end, innermost last.
    closure_ends: Vec<usize>,
}

pub(super) fn read(language: Language, tree: &Tree, text: &str) -> Syntax {
    let mut reader = Reader {
        spec: language.spec(),
        syntax: Syntax::default(),
        variables: VariablesReader::new(language),
        pending_attributes: Vec::new(),
        closure_ends: Vec::new(),
    };
    walk(tree, text, &mut reader);
    reader.finish()
}

impl Visitor for Reader {
    fn enter(&mut self, site: &Site, field: Option<&str>) -> bool {
        let node = site.node;
        let rules = &self.spec.evidence;
        if node.is_named() {
            self.syntax.directives.extend((rules.directives)(site));
        }
        if site.parent().is_none() {
            self.syntax.modes = (rules.modes)(site);
        }
        if node.kind().ends_with("comment") {
            return false;
        }
        if self.is_attribute(node) {
            return self.read_attribute(site);
        }
        self.guard_with_attributes(node);
        if let Some(text) = literals::plain_form(site, rules).or_else(|| (rules.respelling)(site)) {
            self.respell(node, &text);
            return false;
        }
        self.variables.enter(site, field);
        if node.child_count() == 0 {
            self.read_leaf(site);
        } else {
            self.read_branch(site);
        }
        true
    }
}

impl Reader {
    fn finish(self) -> Syntax {
        let mut syntax = self.syntax;
        syntax.variables = self.variables.finish();
        syntax
            .bare_bodies
            .sort_by_key(|it| (it.start, Reverse(it.end)));
        syntax.respellings.sort_by_key(|it| it.span.start);
        syntax
    }

    fn read_leaf(&mut self, site: &Site) {
        let node = site.node;
        if node.is_named() {
            self.syntax
                .settings
                .extend(settings::of_call(site, self.spec));
            return;
        }
        self.syntax.steps.extend(settings::of_step(site));
        for (parent, token, same) in self.spec.evidence.synonyms {
            if node.kind() == *token && site.parent_kind() == *parent {
                self.respell(node, same);
            }
        }
    }

    fn read_branch(&mut self, site: &Site) {
        let node = site.node;
        let kind = node.kind();
        settings::read(site, self.spec, &mut self.syntax.settings);
        if node_kinds::is_enum_body(kind) {
            self.syntax.enums.push(node.byte_range());
        }
        if node_kinds::is_control(kind) {
            self.syntax.guards.push(guards::of_control(node));
            self.syntax.bare_bodies.extend(guards::bare_bodies(node));
        } else if node_kinds::is_keyed(kind) {
            self.syntax.guards.extend(guards::of_key(node));
        } else if self.spec.closures.contains(&kind) || node_kinds::is_passed_block(site) {
            self.read_closure(site);
        }
    }

    fn read_closure(&mut self, site: &Site) {
        let mut last_end = 0;
        while let Some(end) = self
            .closure_ends
            .pop_if(|end| *end <= site.node.start_byte())
        {
            last_end = end;
        }
        if node_kinds::has_optional_braces(site.node.kind()) {
            self.syntax
                .bare_bodies
                .extend(guards::bare_bodies(site.node));
        }
        self.syntax.closures.push(site.node.byte_range());
        self.closure_ends.push(site.node.end_byte());
        self.syntax
            .guards
            .extend(guards::of_closure(site, last_end));
    }

    fn is_attribute(&self, node: Node) -> bool {
        let kind = node.kind();
        node.is_named() && (self.spec.attributes.contains(&kind) || node_kinds::is_pragma(kind))
    }

    fn read_attribute(&mut self, site: &Site) -> bool {
        let mut span = site.node.byte_range();
        if is_idle(site.text_of(site.node), self.spec.evidence.idle_attributes) {
            // C#'s grammar leaves the sign of a pragma outside its node.
            span.start -= usize::from(site.text_before().ends_with('#'));
            self.syntax.respellings.push(Respelling {
                span: span.clone(),
                text: SmolStr::default(),
            });
            self.syntax.idle_attributes.push(span);
        } else if self.spec.attributes.contains(&site.node.kind())
            && !(0..3).any(|level| site.kind_up(level).contains("parameter"))
        {
            if let Some(text) = (self.spec.evidence.respelling)(site) {
                self.respell(site.node, &text);
            }
            self.pending_attributes.push(span.clone());
            self.syntax.attributes.push(span);
        }
        false
    }

    /// Attributes may stand before a statement too, as Rust's `#[cfg(test)]` does.
    fn guard_with_attributes(&mut self, node: Node) {
        let parts = std::mem::take(&mut self.pending_attributes);
        let kind = node.kind();
        let is_definition = self.spec.definitions.iter().any(|(it, _)| *it == kind);
        if !parts.is_empty() && !is_definition && !self.spec.wrappers.contains(&kind) {
            self.syntax
                .guards
                .push(Guard::new(node.byte_range(), parts));
        }
    }

    fn respell(&mut self, node: Node, text: &str) {
        self.syntax.respellings.push(Respelling {
            span: node.byte_range(),
            text: text.into(),
        });
    }
}

/// Whether an attribute has one of these names, with or without a path before it, and is not one of a list.
fn is_idle(attribute: &str, idle_names: &[&str]) -> bool {
    let code = attribute.trim_start_matches(['#', '!', '[', '@', '\\', ' ']);
    let is_named = |code: &str| {
        idle_names.iter().any(|name| {
            let rest = code.strip_prefix(name);
            rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
        })
    };
    let path = code.split(['(', ']']).next().unwrap_or_default();
    let last_name = bare_name(path);
    let mut depth = 0;
    let is_list = code.chars().any(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    });
    (is_named(code) || is_named(last_name)) && !(is_list && code.ends_with(']'))
}
