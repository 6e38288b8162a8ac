//! Reduces a syntax tree to the few forms that routes are written in, which all languages share.

use std::cell::Cell;
use std::sync::OnceLock;

use tree_sitter::{Node, Tree};

use super::Rules;
use crate::base::Lines;
use crate::code::Language;
use crate::code::languages::lexical::is_receiver;
use crate::code::spec::{children, code_children, line_of, names, text_of};

/// Whatever is nested deeper is left out. Each call of a chain is one level.
const MAX_DEPTH: usize = 250;
const MAX_PATH_PARTS: usize = 12;
/// How much of a call's receiver is kept as text.
const MAX_RECEIVER_BYTES: usize = 80;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Form {
    /// Stands for its only child, or for a sequence of them.
    #[default]
    Other,
    Ignored,
    /// Stands for its first child: a cast.
    First,
    Name,
    /// A name in several parts: `a::b`.
    Path,
    Member,
    /// Has pieces of `Characters`, and expressions between them.
    String,
    Characters,
    /// A word that stands for itself: `:index`.
    Symbol,
    /// A callee, or a receiver and a name; then `List` for the arguments, and perhaps a block.
    Call,
    /// A list, a map or arguments.
    List,
    /// A key and its value, or a value alone.
    Pair,
    /// A name that is its own key.
    Shorthand,
    Operator,
    Assignment,
    /// An assignment with the value first: `open() as file`.
    Alias,
    Return,
    Function,
    Class,
    Parameters,
    /// Holds a call or a name, which belongs to the definition around or after it.
    Decorator,
    /// A decorator that is itself the call.
    Annotation,
}

pub(super) enum Expr<'a> {
    Name(&'a str, u32),
    Member(Box<Expr<'a>>, &'a str, u32),
    Literal(&'a str),
    /// Strings or lists, joined.
    Sum(Vec<Expr<'a>>),
    /// A value, and what stands in if it is missing.
    Either(Box<[Expr<'a>; 2]>),
    /// A template, and what fills it.
    Format(Box<[Expr<'a>; 2]>),
    Call(Box<CallExpr<'a>>),
    List(Vec<Expr<'a>>),
    Pair(Box<[Expr<'a>; 2]>),
    Assignment(Box<Assignment<'a>>),
    Return(Box<Expr<'a>>),
    Function(Box<Function<'a>>),
    Decorator(Box<Expr<'a>>),
    Sequence(Vec<Expr<'a>>),
}

pub(super) struct CallExpr<'a> {
    pub callee: Expr<'a>,
    /// The end of the code that stands before the arguments.
    pub written: &'a str,
    pub arguments: Vec<Expr<'a>>,
    pub line: u32,
}

pub(super) struct Assignment<'a> {
    /// With `.` between its parts.
    pub target: String,
    pub value: Expr<'a>,
    pub is_addition: bool,
    pub line: u32,
}

/// A function, a block or a class.
pub struct Function<'a> {
    /// Empty if it has none.
    pub name: &'a str,
    pub is_class: bool,
    /// The code before its name.
    pub lead: &'a str,
    /// The code from its name up to its body.
    pub header: &'a str,
    /// Of its name.
    pub line: u32,
    pub lines: Lines,
    pub(super) parameters: Vec<Parameter<'a>>,
    pub(super) decorators: Vec<Expr<'a>>,
    pub(super) body: Vec<Expr<'a>>,
    pub(super) is_read: Cell<bool>,
}

pub(super) struct Parameter<'a> {
    pub name: &'a str,
    /// With its type.
    pub written: &'a str,
}

const NOTHING: Expr = Expr::Sequence(Vec::new());

/// With `markers`, which are sorted offsets, a named function that holds none of them is left empty.
pub(super) fn lower<'a>(
    language: Language,
    rules: &Rules,
    tree: &Tree,
    text: &'a str,
    markers: Option<&[usize]>,
) -> Vec<Expr<'a>> {
    let lowering = Lowering {
        forms: forms_by_id(language, rules),
        text,
        markers,
    };
    lowering.sequence(&code_children(tree.root_node()), 0)
}

fn forms_by_id(language: Language, rules: &Rules) -> &'static [Form] {
    static TABLES: [OnceLock<Vec<Form>>; Language::ALL.len()] =
        [const { OnceLock::new() }; Language::ALL.len()];
    TABLES[language as usize].get_or_init(|| {
        let grammar = (language.spec().grammar)();
        let form_of = |id: usize| {
            let kind = grammar.node_kind_for_id(u16::try_from(id).ok()?)?;
            let mut forms = rules.forms.iter();
            let (form, _) = forms.find(|(_, kinds)| kinds.split(' ').any(|name| name == kind))?;
            Some(*form)
        };
        let ids = 0..grammar.node_kind_count();
        ids.map(|id| form_of(id).unwrap_or_default()).collect()
    })
}

struct Lowering<'a, 'm> {
    forms: &'static [Form],
    text: &'a str,
    markers: Option<&'m [usize]>,
}

impl<'a> Lowering<'a, '_> {
    fn form(&self, node: Node) -> Form {
        let form = self.forms.get(usize::from(node.kind_id()));
        form.copied().unwrap_or_default()
    }

    fn parts<'t>(&self, node: Node<'t>) -> Vec<Node<'t>> {
        let mut parts = code_children(node);
        parts.retain(|&part| self.form(part) != Form::Ignored);
        parts
    }

    fn expr(&self, node: Node, depth: usize) -> Expr<'a> {
        if depth > MAX_DEPTH {
            return NOTHING;
        }
        let (code, line) = (text_of(node, self.text), line_of(node));
        let parts = self.parts(node);
        let depth = depth + 1;
        let lowered = match self.form(node) {
            Form::Name => Some(Expr::Name(code.trim_start_matches('$'), line)),
            Form::Path => path(code, line),
            Form::Characters => Some(Expr::Literal(code)),
            Form::Symbol => Some(Expr::Literal(code.trim_matches(':'))),
            Form::Shorthand => Some(Expr::Pair(Box::new([
                Expr::Literal(code),
                Expr::Name(code, line),
            ]))),
            Form::First => parts.first().map(|&first| self.expr(first, depth)),
            Form::Member => self.member(&parts, depth),
            Form::String => Some(self.string(&parts, depth)),
            Form::Call => self.call(node, &parts, depth),
            Form::List => Some(Expr::List(self.each(&parts, depth))),
            Form::Pair => self.two(&parts, depth).map(Expr::Pair),
            Form::Operator => self.operation(&parts, depth),
            Form::Assignment => self.assignment(node, &parts, depth),
            Form::Alias => self.alias(&parts, depth),
            Form::Return => Some(Expr::Return(Box::new(self.group(&parts, depth)))),
            Form::Function | Form::Class => Some(self.function(node, &parts, depth)),
            Form::Decorator => Some(Expr::Decorator(Box::new(self.group(&parts, depth)))),
            Form::Annotation => self
                .call(node, &parts, depth)
                .map(|call| Expr::Decorator(Box::new(call))),
            Form::Other | Form::Ignored | Form::Parameters => None,
        };
        lowered.unwrap_or_else(|| self.group(&parts, depth))
    }

    fn each(&self, nodes: &[Node], depth: usize) -> Vec<Expr<'a>> {
        nodes.iter().map(|&node| self.expr(node, depth)).collect()
    }

    fn two(&self, parts: &[Node], depth: usize) -> Option<Box<[Expr<'a>; 2]>> {
        let [first, second] = *parts else {
            return None;
        };
        Some(Box::new([
            self.expr(first, depth),
            self.expr(second, depth),
        ]))
    }

    fn group(&self, nodes: &[Node], depth: usize) -> Expr<'a> {
        match *nodes {
            [only] => self.expr(only, depth),
            _ => Expr::Sequence(self.sequence(nodes, depth)),
        }
    }

    /// Flat, and with each decorator given to the definition that follows it.
    fn sequence(&self, nodes: &[Node], depth: usize) -> Vec<Expr<'a>> {
        let mut all = Vec::new();
        for &node in nodes {
            match self.expr(node, depth) {
                Expr::Sequence(inner) => inner.into_iter().for_each(|expr| append(&mut all, expr)),
                expr => append(&mut all, expr),
            }
        }
        all
    }

    fn member(&self, parts: &[Node], depth: usize) -> Option<Expr<'a>> {
        let [object, .., name] = *parts else {
            return None;
        };
        Some(Expr::Member(
            Box::new(self.expr(object, depth)),
            names(text_of(name, self.text)).next()?,
            line_of(name),
        ))
    }

    fn string(&self, parts: &[Node], depth: usize) -> Expr<'a> {
        let mut pieces = Vec::new();
        for &part in parts {
            match (pieces.last(), self.expr(part, depth)) {
                // A grammar may leave `$name` in a string as a sign and characters.
                (Some(Expr::Literal("$")), Expr::Literal(rest)) => {
                    let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_');
                    let (name, rest) = rest.split_at(end.unwrap_or(rest.len()));
                    pieces.pop();
                    pieces.extend([Expr::Name(name, line_of(part)), Expr::Literal(rest)]);
                }
                (_, piece) => pieces.push(piece),
            }
        }
        pieces.push(Expr::Literal(""));
        Expr::Sum(pieces)
    }

    fn call(&self, node: Node, parts: &[Node], depth: usize) -> Option<Expr<'a>> {
        let is_argument = |&part: &Node| matches!(self.form(part), Form::List | Form::Function);
        let head_len = 1 + parts.iter().skip(1).take_while(|p| !is_argument(p)).count();
        let (head, tail) = parts.split_at_checked(head_len)?;
        let callee = match *head {
            [callee] => self.expr(callee, depth),
            _ => self.member(head, depth)?,
        };
        let mut arguments = Vec::new();
        for &part in tail {
            match self.expr(part, depth) {
                Expr::List(listed) => arguments.extend(listed),
                block => arguments.push(block),
            }
        }
        let has_only_block = matches!(*tail, [block] if self.form(block) == Form::Function);
        let callee = match callee {
            Expr::Call(mut inner) if has_only_block => {
                inner.arguments.extend(arguments);
                return Some(Expr::Call(inner));
            }
            callee => callee,
        };
        let end = head.last()?;
        let written = self.text.get(node.start_byte()..end.end_byte())?;
        let cut = written.len().saturating_sub(MAX_RECEIVER_BYTES);
        Some(Expr::Call(Box::new(CallExpr {
            callee,
            written: &written[written.ceil_char_boundary(cut)..],
            arguments,
            line: end.end_position().row as u32 + 1,
        })))
    }

    fn operation(&self, parts: &[Node], depth: usize) -> Option<Expr<'a>> {
        let [left, right] = *parts else {
            return None;
        };
        let combine = match self.text.get(left.end_byte()..right.start_byte())?.trim() {
            "+" | "." => |both: Box<[Expr<'a>; 2]>| Expr::Sum(Vec::from(*both)),
            "??" | "||" | "?:" | "or" => Expr::Either,
            "%" => Expr::Format,
            _ => return None,
        };
        self.two(parts, depth).map(combine)
    }

    fn assignment(&self, node: Node, parts: &[Node], depth: usize) -> Option<Expr<'a>> {
        let sign = children(node).into_iter().find(|child| {
            !child.is_named() && matches!(text_of(*child, self.text), "=" | ":=" | "+=")
        })?;
        let value = parts
            .iter()
            .find(|part| part.start_byte() >= sign.end_byte())?;
        let is_target = |part: &&Node| !part.kind().contains("modifier");
        let named = node.child_by_field_name("name");
        let target = named.or_else(|| parts.iter().find(is_target).copied())?;
        let is_addition = text_of(sign, self.text) == "+=";
        Some(self.assigned(target, *value, is_addition, depth))
    }

    fn alias(&self, parts: &[Node], depth: usize) -> Option<Expr<'a>> {
        let [value, target] = *parts else {
            return None;
        };
        Some(self.assigned(target, value, false, depth))
    }

    fn assigned(&self, target: Node, value: Node, is_addition: bool, depth: usize) -> Expr<'a> {
        let written = text_of(target, self.text);
        // Of `a, err` and `a: Type`, the first name counts. A pattern binds nothing that is followed.
        let first = written.split([',', ':']).next().unwrap_or_default();
        let parts: Vec<&str> = names(first).map(|n| n.trim_start_matches('$')).collect();
        let is_pattern = first.contains(['{', '[', '(']);
        Expr::Assignment(Box::new(Assignment {
            target: if is_pattern {
                String::new()
            } else {
                parts.join(".")
            },
            value: self.expr(value, depth),
            is_addition,
            line: line_of(target),
        }))
    }

    fn function(&self, node: Node, parts: &[Node], depth: usize) -> Expr<'a> {
        let name = node.child_by_field_name("name");
        let list = node
            .child_by_field_name("parameters")
            .or_else(|| node.child_by_field_name("parameter"))
            .or_else(|| {
                let mut parts = parts.iter().copied();
                parts.find(|&part| self.form(part) == Form::Parameters)
            });
        let is_class = self.form(node) == Form::Class;
        let (mut before, mut after) = (Vec::new(), Vec::new());
        if is_class || name.is_none() || self.has_marker(node) {
            let start = list.or(name).map_or(0, |part| part.end_byte());
            let is_in_body = |part: &Node| part.start_byte() >= start;
            after = parts.iter().copied().filter(is_in_body).collect();
            before = parts[..parts.len() - after.len()].to_vec();
            before.retain(|&part| Some(part) != list && Some(part) != name);
        }
        let mut decorators = self.sequence(&before, depth);
        decorators.retain(|expr| matches!(expr, Expr::Decorator(_)));
        let header_start = name.unwrap_or(node).start_byte();
        let header_end = parts.last().map_or(0, Node::start_byte);
        Expr::Function(Box::new(Function {
            name: name.map_or("", |name| text_of(name, self.text)),
            is_class,
            lead: self
                .text
                .get(node.start_byte()..header_start)
                .unwrap_or_default(),
            header: self.text.get(header_start..header_end).unwrap_or_default(),
            line: line_of(name.unwrap_or(node)),
            lines: Lines::new(line_of(node), node.end_position().row as u32 + 1),
            parameters: list.map_or(Vec::new(), |list| self.parameters(list)),
            decorators,
            body: self.sequence(&after, depth),
            is_read: Cell::new(false),
        }))
    }

    fn has_marker(&self, node: Node) -> bool {
        let Some(markers) = self.markers else {
            return true;
        };
        let next = markers.partition_point(|&offset| offset < node.start_byte());
        markers.get(next).is_some_and(|&at| at < node.end_byte())
    }

    fn parameters(&self, list: Node) -> Vec<Parameter<'a>> {
        let nodes = match self.form(list) {
            Form::Parameters => code_children(list),
            _ => vec![list],
        };
        let mut parameters = Vec::new();
        for node in nodes {
            let mut named: Vec<Node> = node
                .children_by_field_name("name", &mut node.walk())
                .filter(Node::is_named)
                .collect();
            if named.is_empty() {
                named.push(node.child_by_field_name("pattern").unwrap_or(node));
            }
            for name in named {
                let name = names(text_of(name, self.text)).next().unwrap_or_default();
                parameters.push(Parameter {
                    name: name.trim_start_matches('$'),
                    written: text_of(node, self.text),
                });
            }
        }
        parameters.retain(|parameter| !is_receiver(parameter.name));
        parameters
    }
}

fn append<'a>(sequence: &mut Vec<Expr<'a>>, mut expr: Expr<'a>) {
    let defined = match &mut expr {
        Expr::Return(exported) => &mut **exported,
        expr => expr,
    };
    if let Expr::Function(function) = defined {
        while let Some(decorator) = sequence.pop_if(|last| matches!(last, Expr::Decorator(_))) {
            function.decorators.push(decorator);
        }
    }
    sequence.push(expr);
}

/// `a.b` for `a::<T>::b`.
fn path(code: &str, line: u32) -> Option<Expr<'_>> {
    let (start, rest) = code.split_once('<').unwrap_or((code, ""));
    let end = rest.rsplit_once('>').map_or("", |(_, end)| end);
    let mut parts = names(start).chain(names(end)).take(MAX_PATH_PARTS);
    let first = Expr::Name(parts.next()?, line);
    Some(parts.fold(first, |object, name| {
        Expr::Member(Box::new(object), name, line)
    }))
}
