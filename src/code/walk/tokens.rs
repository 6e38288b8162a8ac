//! Reads the leaves of the tree, and decides how each name is used.

use tree_sitter::Node;

use super::node_class::NodeClass;
use super::references::{DraftName, DraftReference};
use super::types::Punctuation;
use super::{Walk, line_of};
use crate::code::languages::{node_kinds, shared};
use crate::code::spec::{IndirectCall, Site, text_of};
use crate::code::{Naming, Usage};

/// How far back from a name the `@` of a decorator is looked for.
const MAX_DECORATOR_BYTES: usize = 100;
/// How far after a name the end of its type arguments is looked for.
const MAX_TYPE_ARGUMENT_BYTES: usize = 200;

impl<'a> Walk<'a> {
    pub(super) fn read_token(&mut self, node: Node, class: &NodeClass, ancestors: &[Node]) {
        let is_opening_tag = node.start_byte() == 0
            && self
                .spec
                .opening_tag
                .is_some_and(|tag| self.text.starts_with(tag));
        if !is_opening_tag {
            self.has_seen_code = true;
        }
        if class.punctuation.is_none() && self.text[node.end_byte()..].starts_with('(') {
            self.read_constructing_keyword(node);
        }
        self.read_indirect_call(node, ancestors);
        let is_between_types = || {
            let parent = ancestors.last();
            parent.is_some_and(|parent| self.class_of(*parent).is_type_arguments)
        };
        match (class.punctuation, class.name_usage) {
            (Some(Punctuation::Comma), _) if is_between_types() => {
                self.pass_token(node.byte_range());
            }
            (Some(punctuation), _) => self.pass_punctuation(punctuation, node.byte_range()),
            (None, Some(usage)) => self.read_name(node, usage, ancestors),
            (None, None) => self.read_other_token(node),
        }
    }

    fn add_reference(&mut self, reference: DraftReference<'a>) {
        if reference.usage == Usage::Call {
            self.count_next_arguments_for(self.references.len());
        }
        self.references.push(reference);
    }

    /// `super(…)` and `this(…)` call a constructor without naming its type.
    fn read_constructing_keyword(&mut self, node: Node) -> Option<()> {
        let rules = &self.spec.types;
        let word = text_of(node, self.text);
        if !rules.constructing_names.contains(&word) || self.object().is_some() {
            return None;
        }
        let own_type = self.outline.definitions.get(self.type_of_self()?)?;
        let name = if rules.super_names.contains(&word) {
            own_type.bases.first()?.as_str()
        } else {
            own_type.kind.is_type().then_some(own_type.name())?
        };
        let name = DraftName::Constructed(name.into());
        self.add_reference(DraftReference::new(name, Usage::Call, line_of(node)));
        Some(())
    }

    fn read_indirect_call(&mut self, node: Node, ancestors: &[Node]) -> Option<()> {
        let read = self.spec.indirect_call?;
        let text = self.text;
        let site = Site {
            node,
            ancestors,
            text,
            within: None,
        };
        let name = match read(&site)? {
            IndirectCall::Named(name) => DraftName::Bare(text.get(name)?),
            IndirectCall::NamedMember(object, name) => {
                DraftName::Member(self.value_of_node(object), text.get(name)?)
            }
            IndirectCall::Member(object, name) => {
                DraftName::Member(self.value_of_node(object), name)
            }
        };
        self.references.push(DraftReference {
            naming: Naming::Indirect,
            ..DraftReference::new(name, Usage::Call, line_of(node))
        });
        Some(())
    }

    fn read_other_token(&mut self, node: Node) {
        let word = text_of(node, self.text);
        let rules = &self.spec.types;
        // The sign of a variable is part of the name that follows.
        if word == "$" {
            return;
        }
        let is_self = rules.self_names.contains(&word) || rules.super_names.contains(&word);
        // The `0` in `pair.0`.
        let is_position = self.object().is_some() && word.parse::<u8>().is_ok();
        if self.spec.dots.contains(&word) && !node.is_named() {
            self.pass_punctuation(Punctuation::Dot, node.byte_range());
        } else if is_self || is_position {
            self.pass_name(word, node.byte_range());
        } else {
            self.pass_token(node.byte_range());
        }
    }

    fn read_name(&mut self, node: Node, default_usage: Usage, ancestors: &[Node]) {
        let name = (self.spec.referenced_name)(text_of(node, self.text));
        let site = Site {
            node,
            ancestors,
            text: self.text,
            within: None,
        };
        if self.scopes.is_empty() && (self.spec.is_entry_guard)(&site) {
            self.outline.entry_line = Some(line_of(node));
        }
        if let Some(scope) = self.scopes.last()
            && let Some(definition) = scope.definition
            && scope.name_offset == node.start_byte()
        {
            return self.pass_defined_name(definition, node.byte_range());
        }
        let usage = self.usage_of(&site, default_usage);
        if let Some(usage) = usage
            && let Some(name) = self.referenced(name, usage, node.start_byte())
        {
            let mut reference = DraftReference::new(name, usage, line_of(node));
            if node_kinds::labels_a_value(&site) {
                reference.naming = Naming::Label;
            }
            self.add_reference(reference);
        }
        if usage == Some(Usage::Key) {
            self.pass_token(node.byte_range());
        } else {
            self.pass_name(name, node.byte_range());
        }
    }

    /// `None` for `self`, and for a local variable that is only read.
    fn referenced(&self, name: &'a str, usage: Usage, offset: usize) -> Option<DraftName<'a>> {
        if let Some(object) = self.object() {
            return Some(DraftName::Member(object, name));
        }
        let rules = &self.spec.types;
        match self.local_value(name, offset) {
            Some(value) if usage == Usage::Call => Some(DraftName::Local(value)),
            Some(_) => None,
            None if rules.self_names.contains(&name) || rules.super_names.contains(&name) => None,
            None => Some(DraftName::Bare(name)),
        }
    }

    /// `None` if the name refers to nothing.
    fn usage_of(&self, site: &Site, default_usage: Usage) -> Option<Usage> {
        let before = site.text_before();
        let after = site.text_after();
        let has_decorators = !self.spec.attributes.is_empty();
        let usage = if has_decorators && !after.starts_with('.') && follows_at_sign(before) {
            Usage::Decorator
        } else if starts_with_arguments(after) {
            Usage::Call
        } else if default_usage == Usage::Key && self.object().is_some() {
            Usage::Read
        } else {
            default_usage
        };
        (self.spec.usage)(site, usage)
    }
}

/// Whether the text before a name ends with `@`, or with `@app.` and the like.
fn follows_at_sign(before: &str) -> bool {
    let prefix_len = before
        .bytes()
        .rev()
        .take(MAX_DECORATOR_BYTES)
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"._".contains(byte))
        .count();
    before[..before.len() - prefix_len].ends_with('@')
}

/// Whether the code after a name calls it, as in `f(`, `f::<T>(`, `f!(` or `f?.(`.
fn starts_with_arguments(after: &str) -> bool {
    let Some(rest) = skip_type_arguments(after) else {
        return false;
    };
    ["(", "!(", "![", "! {", "?.("]
        .iter()
        .any(|opening| rest.starts_with(opening))
}

/// The code after any leading `<T>` or `::<T>`. `None` if the `<` is not closed, as in `a < b`.
fn skip_type_arguments(code: &str) -> Option<&str> {
    let Some(arguments) = code.strip_prefix("::<").or(code.strip_prefix('<')) else {
        return Some(code);
    };
    shared::after_angle_brackets(arguments, MAX_TYPE_ARGUMENT_BYTES)
}
