//! Builds a file's outline in one pass over its syntax tree.
//!
//! The walk keeps its own stack, so deeply nested code cannot overflow the thread's.

mod attributes;
mod comment_lines;
mod definition;
mod doc_comments;
mod finish;
mod header;
mod markup;
mod node_class;
mod recovery;
mod references;
mod tokens;
mod types;

use std::ops::Range;

use tree_sitter::{Node, Tree};

use self::attributes::PendingAttributes;
use self::doc_comments::CommentRun;
use self::node_class::NodeClass;
use self::references::DraftReference;
use self::types::{OpenFunction, TypeCollector};
use crate::base::Packed;
use crate::code::spec::{Site, Spec, line_of, names, text_of};
use crate::code::{Definition, Import, Language, Outline};

const MAX_SYNTAX_ERRORS: usize = 20;
/// Bounds the search for the enclosing definition, so that deeply nested closures stay linear.
const MAX_SCOPES_SEARCHED: usize = 100;

impl Language {
    /// Never fails: text that does not parse gives what could be read, with `syntax_errors`.
    pub fn outline(self, text: &str) -> Outline {
        let Some((tree, mut masked_text)) = self.parse_for_outline(text) else {
            return Outline {
                syntax_errors: vec![1],
                ..Outline::default()
            };
        };
        let routes = self.read_routes(&tree, &masked_text);
        let markup = self.spec().markup.map(|read| read(text));
        if let Some(markup) = &markup {
            masked_text.to_mut().push_str(&markup.template);
        }
        let mut walk = Walk::new(self, &masked_text);
        walk.read_tree(tree);
        let comments = comment_lines::comment_lines(text, &walk.comment_spans);
        if markup.is_some() {
            walk.read_template(text.len());
        }
        let mut outline = walk.finish();
        outline.comments = Packed::of(&comments);
        outline.routes = Packed::of(routes.as_slice());
        if outline.syntax_errors.is_empty() || markup.is_some() {
            return outline;
        }
        recovery::recover(self, &masked_text, outline)
    }
}

/// A definition or closure that the walk is inside.
struct OpenScope {
    /// How many ancestors its node has.
    depth: usize,
    /// An index into the outline's definitions. `None` for a closure.
    definition: Option<usize>,
    /// The offset of the definition's name.
    name_offset: usize,
    /// For a closure, or a definition that can be called.
    function: Option<OpenFunction>,
}

struct Walk<'a> {
    language: Language,
    spec: &'static Spec,
    text: &'a str,
    outline: Outline,
    classes: &'static [NodeClass],
    references: Vec<DraftReference<'a>>,
    types: TypeCollector<'a>,
    /// Outermost first.
    scopes: Vec<OpenScope>,
    /// Of every comment and docstring so far.
    comment_spans: Vec<Range<usize>>,
    last_comment: CommentRun,
    pending_attributes: PendingAttributes,
    has_seen_code: bool,
    is_in_template: bool,
}

impl<'a> Walk<'a> {
    fn new(language: Language, text: &'a str) -> Self {
        Self {
            language,
            spec: language.spec(),
            text,
            outline: Outline::default(),
            classes: NodeClass::table(language),
            references: Vec::new(),
            types: TypeCollector::default(),
            scopes: Vec::new(),
            comment_spans: Vec::new(),
            last_comment: CommentRun::default(),
            pending_attributes: PendingAttributes::default(),
            has_seen_code: false,
            is_in_template: false,
        }
    }

    /// Visits every node, in the order of the text.
    fn read_tree(&mut self, tree: Tree) {
        let has_errors = tree.root_node().has_error();
        let mut cursor = tree.walk();
        let mut ancestors = Vec::new();
        loop {
            let node = cursor.node();
            let class = self.class_of(node);
            if has_errors {
                self.record_syntax_error(node);
            }
            if self.enter_node(node, class, &ancestors) == Descend::Yes {
                if cursor.goto_first_child() {
                    ancestors.push(node);
                    continue;
                }
                self.read_token(node, class, &ancestors);
            }
            // Climb until there is a next sibling.
            loop {
                self.close_scopes(ancestors.len());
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

    fn class_of(&self, node: Node) -> &'static NodeClass {
        static PLAIN: NodeClass = NodeClass::PLAIN;
        self.classes
            .get(usize::from(node.kind_id()))
            .unwrap_or(&PLAIN)
    }

    fn record_syntax_error(&mut self, node: Node) {
        let errors = &mut self.outline.syntax_errors;
        if (node.is_error() || node.is_missing()) && errors.len() < MAX_SYNTAX_ERRORS {
            errors.push(line_of(node));
        }
    }

    fn enter_node<'t>(
        &mut self,
        node: Node<'t>,
        class: &NodeClass,
        ancestors: &[Node<'t>],
    ) -> Descend {
        if class.is_comment {
            self.comment_spans.push(node.byte_range());
            self.read_comment(node);
            return Descend::No;
        }
        if class.may_be_docstring && (self.spec.is_docstring)(node) {
            self.comment_spans.push(node.byte_range());
        }
        if class.is_namespace && self.outline.namespace.is_none() {
            self.read_namespace(node);
        }
        let mut binds_import = false;
        if class.is_import {
            let imports = (self.spec.read_imports)(node, self.text);
            // `export default …` is kept as an import, but has code of its own.
            binds_import = !imports.is_empty() && !imports.iter().any(Import::is_own_export);
            self.outline.imports.extend(imports);
            // `const a = require("a")` imports, but it may also define a name.
            if binds_import && class.definition.is_none() {
                self.has_seen_code = true;
                self.record_comments_inside(node);
                return Descend::No;
            }
        }
        if class.is_attribute {
            self.read_attribute(node);
        }
        let site = Site {
            node,
            ancestors,
            text: self.text,
            within: None,
        };
        let is_definition = class
            .definition
            .is_some_and(|kind| self.read_definition(node, kind, ancestors).is_some());
        if class.is_closure && !is_definition {
            self.scopes.push(OpenScope {
                depth: ancestors.len(),
                definition: None,
                name_offset: 0,
                function: None,
            });
            self.open_closure_types(&site);
        }
        if !binds_import {
            self.read_types(&site, class);
        }
        Descend::Yes
    }

    fn read_types(&mut self, site: &Site, class: &NodeClass) {
        for binding in &class.bindings {
            self.read_binding(site, binding);
        }
        self.read_forms(site, &class.forms);
        if class.is_parameter_list {
            self.read_parameter_list(site);
        }
        if class.is_type_arguments {
            self.skip_type_arguments(site.ancestors.len(), site.node.byte_range());
        }
    }

    /// Reads `package a.b;` or `namespace A\B {`. A comment above it describes the file.
    fn read_namespace(&mut self, node: Node) {
        let declaration = text_of(node, self.text);
        let header = declaration.split(['{', ';', '\n']).next();
        let parts_after_keyword: Vec<&str> = names(header.unwrap_or_default()).skip(1).collect();
        self.outline.namespace = Some(parts_after_keyword.join(".").into());
        if self.outline.doc.is_none() {
            self.outline.doc = self.doc_above(node.start_byte()).map(|doc| doc.text);
        }
    }

    /// Ends the scopes whose nodes are at `depth` or deeper.
    fn close_scopes(&mut self, depth: usize) {
        self.leave_expressions(depth);
        while let Some(scope) = self.scopes.pop_if(|scope| scope.depth >= depth) {
            self.close_function(scope);
        }
    }

    fn enclosing_index(&self) -> Option<usize> {
        let mut scopes = self.scopes.iter().rev().take(MAX_SCOPES_SEARCHED);
        scopes.find_map(|scope| scope.definition)
    }

    fn enclosing_definition(&self) -> Option<&Definition> {
        self.outline.definitions.get(self.enclosing_index()?)
    }

    fn is_in_function(&self) -> bool {
        let is_in_closure = self
            .scopes
            .last()
            .is_some_and(|scope| scope.definition.is_none());
        is_in_closure
            || self
                .enclosing_definition()
                .is_some_and(|definition| definition.kind.is_callable())
    }
}

/// Whether the walk looks inside a node.
#[derive(PartialEq)]
enum Descend {
    Yes,
    No,
}
