//! Builds expressions from the stream of tokens, which looks much the same in every language: names,
//! the dots between them, and brackets. This also reads the code inside a macro, which has no tree.

use std::ops::Range;

use super::drafts::Operand;
use crate::code::Quirk;
use crate::code::languages::shared::ROOT_NAMESPACE;
use crate::code::types::{Expression, ExpressionId, Step};
use crate::code::walk::Walk;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::code::walk) enum Punctuation {
    Dot,
    OpenRound,
    OpenSquare,
    OpenCurly,
    Close,
    Comma,
    /// The `?` or `!` in `a?.b` and `a!.b`, where the grammar makes it a token of its own.
    Postfix,
}

#[derive(Default)]
pub(super) struct Operands {
    /// Where the last token ended.
    previous_end: usize,
    /// After a dot, what stood before it.
    object: Option<Operand>,
    /// Outermost first.
    brackets: Vec<Bracket>,
    /// The nodes whose value is known once the walk leaves them, outermost first.
    pending: Vec<Pending>,
    /// The reference whose arguments the next round bracket holds.
    called: Option<usize>,
}

struct Bracket {
    kind: Punctuation,
    start: usize,
    /// What is called or indexed.
    before: Option<Operand>,
    /// Where the first token inside starts.
    content_start: Option<usize>,
    first_item_end: Option<usize>,
    commas: u8,
    /// The reference whose arguments these are.
    called: Option<usize>,
}

struct Pending {
    depth: usize,
    operand: Operand,
    /// The name that follows is its member.
    is_object: bool,
}

impl Punctuation {
    pub fn of(token: &str) -> Option<Self> {
        match token {
            "(" | "\\(" => Some(Self::OpenRound),
            "[" => Some(Self::OpenSquare),
            "{" | "${" | "#{" => Some(Self::OpenCurly),
            ")" | "]" | "}" => Some(Self::Close),
            "," => Some(Self::Comma),
            "?" | "!" | "!!" => Some(Self::Postfix),
            _ => None,
        }
    }
}

impl Operands {
    /// Every token passes through here, after it has been read.
    fn pass(&mut self, span: &Range<usize>) {
        self.previous_end = span.end;
        self.object = None;
    }

    fn note_start(&mut self, start: usize) {
        if let Some(bracket) = self.brackets.last_mut() {
            bracket.content_start.get_or_insert(start);
        }
    }
}

impl<'a> Walk<'a> {
    /// After a dot, what stood before it.
    pub(in crate::code::walk) fn object(&self) -> Option<ExpressionId> {
        let object = self.types.operands.object.as_ref()?;
        Some(object.value)
    }

    pub(in crate::code::walk) fn value_of_node(&mut self, node: tree_sitter::Node) -> ExpressionId {
        self.types.drafts.value_of(Some(node))
    }

    pub(in crate::code::walk) fn count_next_arguments_for(&mut self, reference: usize) {
        self.types.operands.called = Some(reference);
    }

    fn previous_operand(&self) -> Option<Operand> {
        let end = self.types.operands.previous_end;
        self.types.drafts.ending_at(end)
    }

    /// For a token that is neither a name nor punctuation.
    pub(in crate::code::walk) fn pass_token(&mut self, span: Range<usize>) {
        self.types.operands.note_start(span.start);
        self.types.operands.pass(&span);
    }

    /// Reads a name, or a keyword that stands for a value, such as `this`.
    pub(in crate::code::walk) fn pass_name(&mut self, name: &'a str, span: Range<usize>) {
        let operand = match self.types.operands.object.take() {
            Some(object) => Operand {
                span: object.span.start..span.end,
                value: self.member(object.value, name),
            },
            None if self.has_dollar(span.start) => Operand {
                span: span.start - 1..span.end,
                value: self.variable_or_self(name, &span).unwrap_or_default(),
            },
            None => Operand {
                value: self.bare_name(name, &span),
                span,
            },
        };
        self.pass_operand(operand);
    }

    fn member(&mut self, object: ExpressionId, name: &str) -> ExpressionId {
        // `Outer.this` is the enclosing object of that type.
        if self.spec.implicit_self && self.spec.types.self_names.contains(&name) {
            let arguments = Box::default();
            return self.add(Expression::Instance {
                of: object,
                arguments,
            });
        }
        self.add(Expression::Member(object, name.into()))
    }

    /// Reads the name of the definition that the walk has just entered.
    pub(in crate::code::walk) fn pass_defined_name(&mut self, index: usize, span: Range<usize>) {
        let value = self.add(Expression::Definition(index as u32));
        self.pass_operand(Operand { span, value });
    }

    fn pass_operand(&mut self, operand: Operand) {
        self.types.operands.note_start(operand.span.start);
        self.types.operands.pass(&operand.span);
        self.types.drafts.place(operand.span, operand.value);
    }

    fn bare_name(&mut self, name: &'a str, span: &Range<usize>) -> ExpressionId {
        // Where variables have a sign, a name without one is never a variable.
        let known = if self.language.has(Quirk::DollarNames) {
            self.self_value(name, span)
        } else {
            self.variable_or_self(name, span)
        };
        known.unwrap_or_else(|| self.outer_name(name))
    }

    fn has_dollar(&self, name_start: usize) -> bool {
        self.language.has(Quirk::DollarNames) && self.text[..name_start].ends_with('$')
    }

    /// The value of the local variable that a bare name means, if it means one.
    pub(in crate::code::walk) fn local_value(
        &self,
        name: &str,
        offset: usize,
    ) -> Option<ExpressionId> {
        if self.language.has(Quirk::DollarNames) && !self.has_dollar(offset) {
            return None;
        }
        Some(self.types.variables.find(name, offset)?.bound.value)
    }

    fn variable_or_self(&mut self, name: &str, span: &Range<usize>) -> Option<ExpressionId> {
        match self.types.variables.find(name, span.start) {
            Some(variable) => Some(variable.bound.value),
            None => self.self_value(name, span),
        }
    }

    /// The value of `this` or `super`, if that is the name.
    pub(super) fn self_value(&mut self, name: &str, span: &Range<usize>) -> Option<ExpressionId> {
        let rules = &self.spec.types;
        let is_super = rules.super_names.contains(&name);
        if !is_super && !rules.self_names.contains(&name) {
            return None;
        }
        // Where modules are joined by `::`, `self::a` is the path of a module.
        let is_module = self.spec.separator == "::"
            && name.starts_with(char::is_lowercase)
            && self.text[span.end..].starts_with("::");
        if is_module {
            return None;
        }
        let Some(index) = self.enclosing_index() else {
            return Some(ExpressionId::UNKNOWN);
        };
        Some(self.add(if is_super {
            Expression::Super(index as u32)
        } else {
            Expression::This(index as u32)
        }))
    }

    /// A name that the resolver must look up.
    pub(super) fn outer_name(&mut self, name: &str) -> ExpressionId {
        let scope = self.enclosing_index().map(|index| index as u32);
        self.add(Expression::Name(name.into(), scope))
    }

    pub(super) fn add(&mut self, expression: Expression) -> ExpressionId {
        self.types.drafts.add(expression)
    }

    pub(in crate::code::walk) fn pass_punctuation(
        &mut self,
        punctuation: Punctuation,
        span: Range<usize>,
    ) {
        let before = self.previous_operand();
        if punctuation != Punctuation::Close {
            self.types.operands.note_start(span.start);
        }
        match punctuation {
            Punctuation::Dot => return self.pass_dot(before, span),
            Punctuation::OpenRound | Punctuation::OpenSquare | Punctuation::OpenCurly => {
                // Where statements end without a semicolon, a bracket on a new line starts another.
                let on_same_line = |before: &Operand| {
                    let gap = self.text.get(before.span.end..span.start);
                    !gap.is_some_and(|gap| gap.contains('\n'))
                };
                let before = before.filter(on_same_line);
                let called = self.types.operands.called.take();
                self.types.operands.brackets.push(Bracket {
                    kind: punctuation,
                    start: span.start,
                    called,
                    before,
                    content_start: None,
                    first_item_end: None,
                    commas: 0,
                });
            }
            Punctuation::Close => self.close_bracket(span.end),
            Punctuation::Comma => {
                let operands = &mut self.types.operands;
                if let Some(bracket) = operands.brackets.last_mut() {
                    bracket.first_item_end.get_or_insert(operands.previous_end);
                    bracket.commas = bracket.commas.saturating_add(1);
                }
            }
            Punctuation::Postfix => {
                if let Some(operand) = before
                    && operand.span.end == span.start
                    && self.text[span.end..].starts_with('.')
                {
                    let widened = operand.span.start..span.end;
                    self.types.drafts.place(widened, operand.value);
                }
            }
        }
        self.types.operands.pass(&span);
    }

    fn pass_dot(&mut self, before: Option<Operand>, span: Range<usize>) {
        // `a?.b` may be two tokens that are both dots.
        let object = before.or(self.types.operands.object.take());
        self.types.operands.pass(&span);
        let object = if self.is_start_of_rooted_name(&span) {
            let value = self.add(Expression::Name(ROOT_NAMESPACE.into(), None));
            Operand { span, value }
        } else {
            let value = ExpressionId::UNKNOWN;
            object.unwrap_or(Operand { span, value })
        };
        self.types.operands.object = Some(object);
    }

    /// See `Quirk::RootedNames`.
    fn is_start_of_rooted_name(&self, dot: &Range<usize>) -> bool {
        let ends_operand = |c: char| c.is_alphanumeric() || "_'\")]}".contains(c);
        self.language.has(Quirk::RootedNames)
            && matches!(&self.text[dot.clone()], "\\" | "::")
            && !self.text[..dot.start].ends_with(ends_operand)
    }

    fn close_bracket(&mut self, end: usize) {
        let Some(bracket) = self.types.operands.brackets.pop() else {
            return;
        };
        let first_end = bracket
            .first_item_end
            .unwrap_or(self.types.operands.previous_end);
        let first_item = match bracket.content_start {
            Some(start) => self.types.drafts.value_at(start..first_end),
            None => ExpressionId::UNKNOWN,
        };
        let argument_count = self.spec.types.has_overloads.then(|| {
            let first = u8::from(bracket.content_start.is_some());
            first.saturating_add(bracket.commas)
        });
        if let Some(reference) = bracket.called.and_then(|at| self.references.get_mut(at)) {
            reference.argument_count = argument_count;
        }
        let (start, value) = match (bracket.kind, bracket.before) {
            (Punctuation::OpenRound, Some(callee)) => {
                let call = Expression::Call {
                    callee: callee.value,
                    first_argument: first_item,
                    argument_count,
                };
                (callee.span.start, self.add(call))
            }
            (Punctuation::OpenRound, None) if bracket.commas == 0 => (bracket.start, first_item),
            (Punctuation::OpenSquare, Some(list)) => {
                let index = &self.text[bracket.content_start.unwrap_or(end)..end];
                (list.span.start, self.indexed(list.value, index))
            }
            _ => return,
        };
        self.types.drafts.place(start..end, value);
    }

    /// `index` is the text after the `[`.
    fn indexed(&mut self, list: ExpressionId, index: &str) -> ExpressionId {
        const MAX_INDEX_BYTES: usize = 40;
        let step = match index.trim_end_matches(']').parse() {
            Ok(position) => Step::Nth(position),
            Err(_) => Step::Index,
        };
        let is_slice = index.len() < MAX_INDEX_BYTES
            && !index.starts_with(['"', '\''])
            && (index.replace("::", "").contains(':') || index.contains(".."));
        if is_slice {
            return list;
        }
        self.add(Expression::Part(list, step))
    }

    /// The function that a closure starting here is passed to, and which of its arguments it is.
    pub(super) fn receiving_call(&self) -> Option<(ExpressionId, u8)> {
        // A block may follow the call: `jobs.each { |job| }`.
        if let Some(callee) = self.previous_operand() {
            return Some((callee.value, 0));
        }
        let bracket = self.types.operands.brackets.last()?;
        let follows_separator = self.text[..self.types.operands.previous_end].ends_with(['(', ',']);
        if bracket.kind != Punctuation::OpenRound || !follows_separator {
            return None;
        }
        Some((bracket.before.as_ref()?.value, bracket.commas))
    }

    /// Gives the node that the walk enters this value, when it leaves it.
    pub(super) fn place_on_exit(&mut self, depth: usize, span: Range<usize>, value: ExpressionId) {
        self.types.operands.pending.push(Pending {
            depth,
            operand: Operand { span, value },
            is_object: false,
        });
    }

    /// `get<T>` is `get`, so that the brackets after it make a call.
    pub(in crate::code::walk) fn skip_type_arguments(&mut self, depth: usize, span: Range<usize>) {
        let object = self.types.operands.object.take();
        // They may also stand between the dot and the name: `Lists.<T>of()`.
        let is_object = object.is_some() && self.text[span.end..].starts_with(char::is_alphabetic);
        if let Some(mut operand) = object.or_else(|| self.previous_operand()) {
            operand.span.end = span.end;
            self.types.operands.pending.push(Pending {
                depth,
                operand,
                is_object,
            });
        }
    }

    /// Places the values of the nodes at `depth` or deeper.
    pub(in crate::code::walk) fn leave_expressions(&mut self, depth: usize) {
        let types = &mut self.types;
        while let Some(Pending {
            operand, is_object, ..
        }) = types
            .operands
            .pending
            .pop_if(|pending| pending.depth >= depth)
        {
            types.operands.pass(&operand.span);
            types.operands.object = is_object.then(|| operand.clone());
            types.drafts.place(operand.span, operand.value);
        }
    }
}
