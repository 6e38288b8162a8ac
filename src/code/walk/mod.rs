//! One pass over a syntax tree that gives a file's outline. It keeps its own stack, so depth cannot overflow it.

mod definition;

use std::hash::{BuildHasher, Hash};
use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::{FxBuildHasher, FxHashSet};
use tree_sitter::{Node, Point, Tree};

use crate::base::Packed;
use crate::code::references::{Uses, Variable, is_called};
use crate::code::spec::{Scope, Site, Spec, bare_type, children, names, text_of};
use crate::code::{Definition, Kind, Language, Outline, Quirk, Usage, comments};

/// What a kind of node means to the walk.
#[derive(Clone, Copy, Default)]
pub struct Class {
    definition: Option<Kind>,
    is_import: bool,
    is_namespace: bool,
    is_attribute: bool,
    is_closure: bool,
    is_binding: bool,
    is_comment: bool,
    is_dot: bool,
    name: Option<Usage>,
}

impl Language {
    pub fn outline(self, text: &str) -> Outline {
        let Some((tree, text)) = self.parse(text) else {
            return Outline {
                syntax_errors: vec![1],
                ..Outline::default()
            };
        };
        let mut outline = Walk::new(self, &text).over([tree]);
        // An unclosed bracket can swallow the rest of the file, which is then better read a piece at a time.
        if !outline.syntax_errors.is_empty() {
            let pieces = pieces(&text)
                .into_iter()
                .filter_map(|piece| self.parse_part(&text, Some(piece)));
            let by_pieces = Walk::new(self, &text).over(pieces);
            let found = |outline: &Outline| {
                outline
                    .definitions
                    .iter()
                    .filter(|it| it.kind.is_callable())
                    .count()
            };
            if found(&by_pieces) > found(&outline) {
                outline = Outline {
                    syntax_errors: outline.syntax_errors,
                    ..by_pieces
                };
            }
        }
        outline
    }

    fn classes(self) -> &'static [Class] {
        static TABLES: [OnceLock<Vec<Class>>; Language::ALL.len()] =
            [const { OnceLock::new() }; Language::ALL.len()];
        TABLES[self as usize].get_or_init(|| {
            let grammar = (self.spec().grammar)();
            let class = |id| {
                Class::of(
                    self.spec(),
                    grammar.node_kind_for_id(id).unwrap_or(""),
                    grammar.node_kind_is_named(id),
                )
            };
            (0..grammar.node_kind_count() as u16).map(class).collect()
        })
    }
}

impl Class {
    fn of(spec: &Spec, kind: &str, is_named: bool) -> Self {
        if !is_named {
            return Self {
                is_dot: spec.dots.contains(&kind),
                ..Self::default()
            };
        }
        let is_name = kind.ends_with("identifier")
            || matches!(
                kind,
                "name" | "constant" | "word" | "self" | "this" | "super" | "crate"
            );
        Self {
            definition: spec
                .definitions
                .iter()
                .find(|(known, _)| *known == kind)
                .map(|(_, kind)| *kind),
            is_import: spec.imports.contains(&kind),
            is_namespace: spec.namespaces.contains(&kind),
            is_attribute: spec.attributes.contains(&kind),
            is_closure: spec.closures.contains(&kind),
            is_binding: spec.bindings.contains(&kind),
            is_comment: kind.ends_with("comment"),
            is_dot: kind == "optional_chain",
            name: is_name.then_some(match kind {
                "type_identifier" => Usage::Type,
                "property_identifier" | "field_identifier" => Usage::Key,
                _ => Usage::Read,
            }),
        }
    }
}

/// The stretches of `text` that start at the margin after a blank line.
fn pieces(text: &str) -> Vec<tree_sitter::Range> {
    let mut starts = vec![(0, 0)];
    let (mut offset, mut after_blank) = (0, false);
    for (row, line) in text.split_inclusive('\n').enumerate() {
        if after_blank && line.starts_with(|c: char| !c.is_whitespace() && !"})]".contains(c)) {
            starts.push((offset, row));
        }
        (offset, after_blank) = (offset + line.len(), line.trim().is_empty());
    }
    starts.push((text.len(), text.lines().count()));
    let range = |pair: &[(usize, usize)]| tree_sitter::Range {
        start_byte: pair[0].0,
        end_byte: pair[1].0,
        start_point: Point::new(pair[0].1, 0),
        end_point: Point::new(pair[1].1, 0),
    };
    if starts.len() > 2 {
        starts.windows(2).map(range).collect()
    } else {
        Vec::new()
    }
}

/// A definition or closure that the walk is inside.
struct Open {
    depth: usize,
    definition: Option<usize>,
    name_at: usize,
    variables: usize,
}

struct Walk<'a> {
    language: Language,
    spec: &'static Spec,
    text: &'a str,
    outline: Outline,
    uses: Uses<'a>,
    open: Vec<Open>,
    /// The latest run of comments.
    comment: Range<usize>,
    comment_line: u32,
    /// The attributes that wait for their definition, with the first line of each.
    attributes: Vec<(Range<usize>, u32)>,
    /// The doc comment above them, with its first line.
    attributes_doc: Option<(String, u32)>,
    has_seen_code: bool,
}

impl<'a> Walk<'a> {
    fn new(language: Language, text: &'a str) -> Self {
        let (outline, uses) = Default::default();
        Self {
            language,
            spec: language.spec(),
            text,
            outline,
            uses,
            open: Vec::new(),
            comment: 0..0,
            comment_line: 0,
            attributes: Vec::new(),
            attributes_doc: None,
            has_seen_code: false,
        }
    }

    fn over(mut self, trees: impl IntoIterator<Item = Tree>) -> Outline {
        trees.into_iter().for_each(|tree| self.walk(&tree));
        self.finish()
    }

    fn walk(&mut self, tree: &Tree) {
        let classes = self.language.classes();
        let has_errors = tree.root_node().has_error();
        let mut cursor = tree.walk();
        let mut ancestors = Vec::new();
        loop {
            let node = cursor.node();
            let class = classes
                .get(usize::from(node.kind_id()))
                .copied()
                .unwrap_or_default();
            if has_errors
                && (node.is_error() || node.is_missing())
                && self.outline.syntax_errors.len() < 20
            {
                self.outline.syntax_errors.push(line_of(node));
            }
            if self.visit(node, class, &ancestors) {
                if cursor.goto_first_child() {
                    ancestors.push(node);
                    continue;
                }
                self.token(node, class, &ancestors);
            }
            loop {
                while let Some(left) = self.open.pop_if(|open| open.depth >= ancestors.len()) {
                    self.uses.leave(left.variables);
                }
                if cursor.goto_next_sibling() {
                    break;
                }
                if !cursor.goto_parent() {
                    return;
                }
                ancestors.pop();
            }
        }
    }

    /// Says whether to look inside the node.
    fn visit<'t>(&mut self, node: Node<'t>, class: Class, ancestors: &[Node<'t>]) -> bool {
        if class.is_comment {
            self.comment(node);
            return false;
        }
        if class.is_namespace && self.outline.namespace.is_none() {
            let header = text_of(node, self.text)
                .split(['{', ';', '\n'])
                .next()
                .unwrap_or_default();
            self.outline.namespace =
                Some(names(header).skip(1).collect::<Vec<_>>().join(".").into());
            self.outline.doc = self
                .outline
                .doc
                .take()
                .or_else(|| Some(self.doc_before(node.start_byte())?.0));
        }
        if class.is_import {
            let imports = (self.spec.read_imports)(node, self.text);
            let is_statement =
                !imports.is_empty() && class.definition.is_none() && !class.is_binding;
            self.outline.imports.extend(imports);
            if is_statement {
                self.has_seen_code = true;
                return false;
            }
        }
        if class.is_attribute {
            self.attribute(node);
        }
        let is_local = self.is_in_function();
        let is_defined = class
            .definition
            .and_then(|kind| self.define(node, kind, ancestors))
            .is_some();
        if class.is_binding && !is_defined && is_local {
            self.bind(node, true);
        }
        if class.is_closure && !is_defined {
            self.open.push(Open {
                depth: ancestors.len(),
                definition: None,
                name_at: 0,
                variables: self.uses.enter(),
            });
        }
        if class.is_binding
            && is_defined
            && self.innermost().is_some_and(|it| it.kind == Kind::Field)
        {
            self.bind(node, false);
            self.open
                .last_mut()
                .into_iter()
                .for_each(|open| open.variables = self.uses.enter());
        }
        true
    }

    fn token(&mut self, node: Node, class: Class, ancestors: &[Node]) {
        self.has_seen_code |= node.start_byte() > 0 || !self.text.starts_with("<?");
        if class.is_dot {
            return self.uses.dot();
        }
        let word = text_of(node, self.text);
        let Some(usage) = class.name else {
            return match word {
                "$" => {}
                _ if self.spec.dots.contains(&word) && !node.is_named() => self.uses.dot(),
                "this" | "self" | "static"
                    if self.text[node.end_byte()..].starts_with(['.', ':']) =>
                {
                    self.uses.name("self", None, 0)
                }
                _ => self.uses.other_token(),
            };
        };
        let is_defined_here = self
            .open
            .last()
            .is_some_and(|open| open.definition.is_some() && open.name_at == node.start_byte());
        let site = Site {
            node,
            ancestors,
            text: self.text,
            within: None,
        };
        let (before, after) = site.around();
        let usual = match usage {
            _ if !after.starts_with('.') && self.follows_at_sign(before) => Usage::Decorator,
            _ if is_called(after) => Usage::Call,
            Usage::Key if self.uses.is_after_dot() => Usage::Read,
            _ => usage,
        };
        let usage = if is_defined_here {
            None
        } else {
            (self.spec.usage)(&site, usual)
        };
        if word == "__name__" && after.starts_with(" == ") && self.open.is_empty() {
            self.outline.entry_line = Some(line_of(node));
        }
        self.uses.name(word, usage, line_of(node));
    }

    /// Whether `@` and a dotted name stand before this point, in a language that has decorators.
    fn follows_at_sign(&self, before: &str) -> bool {
        let name_bytes = before
            .bytes()
            .rev()
            .take(100)
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"._".contains(byte))
            .count();
        before[..before.len() - name_bytes].ends_with('@') && !self.spec.attributes.is_empty()
    }

    fn comment(&mut self, node: Node) {
        let span = node.byte_range();
        let before = self.text[..span.start].trim_end_matches([' ', '\t']);
        if !before.is_empty() && !before.ends_with('\n') {
            return;
        }
        let continues = !self.comment.is_empty()
            && self.is_adjacent(self.comment.end, span.start)
            && !self.text[span.clone()].starts_with("/*");
        (self.comment, self.comment_line) = if continues {
            (self.comment.start..span.end, self.comment_line)
        } else {
            (span, line_of(node))
        };
        let run = &self.text[self.comment.clone()];
        let is_detached = self.text[self.comment.end..]
            .trim_start_matches(' ')
            .starts_with(if run.ends_with('\n') { "\n" } else { "\n\n" });
        let describes_file = if self.language.has(Quirk::InnerDocComments) {
            run.starts_with("//!")
        } else {
            !self.has_seen_code && is_detached
        };
        if describes_file
            && self.open.is_empty()
            && run.len() < 2_000
            && (continues || self.outline.doc.is_none())
            && self.outline.definitions.is_empty()
        {
            self.outline.doc = comments::doc(run).or(self.outline.doc.take());
        }
    }

    /// Whether only one line break and indentation lie between the two offsets.
    fn is_adjacent(&self, end: usize, start: usize) -> bool {
        let end = if self.text[..end].ends_with('\n') {
            end - 1
        } else {
            end
        };
        self.text.get(end..start).is_some_and(|gap| {
            gap.len() < 200 && gap.trim().is_empty() && gap.matches('\n').count() <= 1
        })
    }

    fn doc_before(&self, offset: usize) -> Option<(String, u32)> {
        let comment = &self.text[self.comment.clone()];
        (self.is_adjacent(self.comment.end, offset) && !comment.starts_with("//!"))
            .then(|| Some((comments::doc(comment)?, self.comment_line)))?
    }

    fn innermost(&self) -> Option<&Definition> {
        self.outline.definitions.get(
            self.open
                .iter()
                .rev()
                .take(100)
                .find_map(|open| open.definition)?,
        )
    }

    fn is_in_function(&self) -> bool {
        self.open
            .last()
            .is_some_and(|open| open.definition.is_none())
            || self.innermost().is_some_and(|it| it.kind.is_callable())
    }

    /// Remembers a local variable or a field, with the type that it is declared or constructed with.
    fn bind(&mut self, node: Node, is_local: bool) {
        let field = |names: &[&str]| names.iter().find_map(|name| node.child_by_field_name(name));
        if node.kind() == "parameters" {
            let plain = children(node)
                .into_iter()
                .filter(|child| child.kind() == "identifier");
            let untyped = |child| Variable {
                name: text_of(child, self.text),
                type_name: None,
                is_bare: true,
            };
            return plain.map(untyped).for_each(|it| self.uses.bind(it));
        }
        let Some(target) =
            field(&["name", "pattern", "left", "declarator"]).or_else(|| node.named_child(0))
        else {
            return;
        };
        // A result or a parameter may have a type and no name.
        if Some(target) == field(&["type"]) {
            return;
        }
        let target = text_of(
            target
                .child_by_field_name("name")
                .or(target.child_by_field_name("declarator"))
                .unwrap_or(target),
            self.text,
        );
        let target = target.trim_start_matches(['*', '&', '$']);
        let constructed = || {
            let value = text_of(field(&["value", "right"])?, self.text)
                .trim_start_matches("new ")
                .trim_start_matches('&');
            let callee = &value[..value
                .bytes()
                .take(100)
                .position(|byte| matches!(byte, b'(' | b'{' | b'<'))?];
            names(callee.trim_end_matches("::new").trim_end_matches(".new")).next_back()
        };
        let written = field(&["type"]).map(|it| text_of(it, self.text));
        let declared = written.and_then(bare_type).filter(|name| *name != "var");
        let type_name = match written.map(|it| it.trim_start_matches('*')) {
            // Where a bare name means one of the folder's own, a type keeps its package.
            Some(dotted)
                if self.spec.scope == Scope::Folder && dotted.split('.').eq(names(dotted)) =>
            {
                Some(dotted)
            }
            Some(_) if self.spec.scope == Scope::Folder => declared,
            _ => declared
                .or_else(constructed)
                .filter(|it| it.trim_start_matches('_').starts_with(char::is_uppercase)),
        };
        if names(target).next() == Some(target) && (is_local || type_name.is_some()) {
            let is_bare = is_local || self.spec.implicit_self;
            self.uses.bind(Variable {
                name: target,
                type_name,
                is_bare,
            });
        }
    }

    fn finish(mut self) -> Outline {
        let mut outline = std::mem::take(&mut self.outline);
        outline.doc = self
            .spec
            .docstring
            .and_then(|read| read(self.text))
            .or(outline.doc);
        definition::forget_reassigned(&mut outline.definitions, self.text);
        // Where every outside name must be imported, any other bare name is a local variable.
        let known: FxHashSet<&str> = outline
            .definitions
            .iter()
            .map(Definition::name)
            .chain(outline.imports.iter().map(|it| it.local_name()))
            .collect();
        let keeps_all = self.spec.scope != Scope::File;
        let mut references = self.uses.found;
        references.retain(|it| {
            keeps_all
                || !matches!(it.usage, Usage::Read | Usage::Key)
                || !it.receiver.is_empty()
                || it.name.starts_with(char::is_uppercase)
                || known.contains(it.name.as_str())
        });

        fn hash(value: impl Hash) -> u64 {
            FxBuildHasher.hash_one(value)
        }
        let used = references
            .iter()
            .filter(|it| !matches!(it.receiver.as_str(), "?" | "self"))
            .map(|it| hash((&it.name, &it.receiver)));
        let defined = outline.definitions.iter().enumerate().map(|(index, it)| {
            let types = (&it.bases, &it.instance_of);
            hash((
                index,
                &it.qualified,
                types,
                it.kind,
                it.is_test,
                it.is_declaration,
                it.visibility as u8,
            ))
        });
        let imported = outline
            .imports
            .iter()
            .enumerate()
            .map(|(index, it)| hash((index, &it.module, &it.name, &it.alias, it.is_reexport)));
        let all: FxHashSet<u64> = used.chain(defined).chain(imported).collect();
        outline.dependency_key = all
            .into_iter()
            .fold(hash(&outline.namespace), u64::wrapping_add);
        outline.references = Packed::of(&references);
        outline.definitions.shrink_to_fit();
        outline.syntax_errors.dedup();
        outline
    }
}

fn line_of(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}
