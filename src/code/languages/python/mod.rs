//! Python.

mod hints;
mod imports;
mod roots;
mod routes;
mod types;

pub use roots::SourceRoots;

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::shared;
use crate::code::spec::{Found, Layout, Site, Spec, children, code_children, field_text, names};
use crate::code::type_rules::Part;
use crate::code::{Definition, EvidenceRules, Kind, Mode, Quirk, Usage, Visibility, comments};

pub const SPEC: Spec = Spec {
    name: "Python",
    extensions: &["py", "pyi"],
    interpreters: &["python"],
    is_test_file: |path| path.stem() == "conftest" || shared::has_test_prefix(path),
    grammar: || tree_sitter_python::LANGUAGE.into(),
    routes: Some(&routes::RULES),

    definitions: &[
        ("function_definition", Kind::Function),
        ("class_definition", Kind::Class),
        ("assignment", Kind::Constant),
        ("type_alias_statement", Kind::Alias),
    ],
    refine,
    wrappers: &["decorated_definition"],
    bases: &["argument_list"],
    attributes: &["decorator"],
    entry_function: None,
    is_entry_guard,
    is_boilerplate,
    closures: &["lambda"],
    constructors: &["__init__", "__new__", "__post_init__"],
    context_methods: &["__enter__", "__exit__", "__aenter__", "__aexit__"],
    is_property,
    docstring: Some(docstring),
    docstring_nodes: &["expression_statement"],
    is_docstring: is_lone_string,

    types: types::RULES,
    usage,
    builtin_contexts: &["open"],
    has_open_types: false,

    imports: &["import_statement", "import_from_statement"],
    read_imports: imports::read_imports,
    locate: imports::locate,
    separator: ".",
    folder_module: Some("__init__.py"),
    folder_files: &["__init__.py"],
    module_extensions: &["py"],

    program_stems: &["__main__", "asgi", "manage", "wsgi"],
    program_files: &["__main__.py"],
    web_app_factories: &[
        "FastAPI",
        "Flask",
        "Litestar",
        "Quart",
        "Sanic",
        "Starlette",
        "get_asgi_application",
        "get_wsgi_application",
    ],

    layout,
    evidence: EVIDENCE,

    quirks: &[
        Quirk::AssignmentsDefine,
        Quirk::QuotesAlike,
        Quirk::IdlePrefixes,
        Quirk::KeysAreValues,
    ],
    ..Spec::DEFAULT
};

const EVIDENCE: EvidenceRules = EvidenceRules {
    idle_attributes: &["no_type_check", "override"],
    // Fields are also the parameters of a dataclass, and the columns of a model.
    has_ordered_fields: |header| header.contains(['@', '(']),
    mutations: &[("delete_statement", Part::First)],
    same_modules: &[
        ("collections.abc::", "typing::"),
        ("typing_extensions::", "typing::"),
    ],
    idle_bases: &["object"],
    modes: listed_definitions,
    counting_word: Some("auto"),
    acting_hints: &["Annotated", "Depends", "Literal", "Security"],
    hint_readers: &[
        "api_route",
        "beartype",
        "callback",
        "command",
        "delete",
        "get",
        "inject",
        "mutation",
        "patch",
        "post",
        "put",
        "register",
        "route",
        "tool",
        "typechecked",
        "validate_arguments",
        "validate_call",
        "websocket",
    ],
    idle_hints: &[
        "Any", "Callable", "Dict", "List", "None", "Optional", "Set", "Tuple", "Type", "Union",
    ],
    plain_hints: hints::plain,
    ..EvidenceRules::DEFAULT
};

const TUPLES: &[&str] = &["tuple", "expression_list", "pattern_list", "tuple_pattern"];

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    match found.kind {
        Kind::Constant => {
            found.other_names = assigned_names(site.field("left")?);
            found.name = found.other_names.pop();
            // `size: int`, as in a dataclass.
            if site.field("right").is_none() {
                found.kind = Kind::Field;
            }
        }
        Kind::Alias => found.name = site.field("left"),
        _ => found.doc = found.body.and_then(|body| docstring(site.text_of(body))),
    }
    let name = site.text_of(found.name?);
    if name.starts_with('_') && !name.ends_with("__") {
        found.visibility = Visibility::Private;
    }
    Some(())
}

/// The plain names on the left of an assignment: `a` and `b` in `a, b, c.d = …`.
fn assigned_names(left: Node) -> Vec<Node> {
    let mut targets = if left.kind().contains("pattern") {
        children(left)
    } else {
        vec![left]
    };
    targets.retain(|target| target.kind() == "identifier");
    targets
}

/// The `__name__` of `if __name__ == "__main__":`.
fn is_entry_guard(site: &Site) -> bool {
    site.text_of(site.node) == "__name__" && site.text_after().starts_with(" == ")
}

fn is_boilerplate(definition: &Definition) -> bool {
    shared::has_reserved_name(definition) || definition.signature.contains("TypeVar(")
}

/// `@property`, `@cached_property` and the like.
fn is_property(method: &Definition) -> bool {
    let decorators = &method.attributes;
    decorators.iter().any(|name| name.ends_with("property"))
}

/// The string that a body starts with, after any comments.
fn docstring(body: &str) -> Option<String> {
    let mut rest = body.trim_start();
    while rest.starts_with('#') {
        let (_, next_lines) = rest.split_once('\n')?;
        rest = next_lines.trim_start();
    }
    let string = rest.trim_start_matches(['r', 'u']);
    let quotes = ["\"\"\"", "'''", "\""]
        .into_iter()
        .find(|quotes| string.starts_with(quotes))?;
    comments::doc(string[quotes.len()..].split(quotes).next()?)
}

fn usage(site: &Site, default: Usage) -> Option<Usage> {
    if default == Usage::Decorator {
        return Some(default);
    }
    let after = site.text_after();
    if !after.starts_with('.') && is_context_manager(site) {
        return Some(Usage::Context);
    }
    let is_keyword_argument = after.starts_with('=') && !after.starts_with("==");
    if is_keyword_argument {
        return None;
    }
    Some(default)
}

/// True of `lock` in `with lock as held:`, and not of `held`.
fn is_context_manager(site: &Site) -> bool {
    (0..3).any(|level| site.kind_up(level) == "with_item")
        && site.parent_kind() != "as_pattern_target"
}

fn layout(site: &Site) -> Layout {
    let parent = site.parent_kind();
    match site.node.kind() {
        "block" => Layout::Indented,
        ";" => Layout::Ignored,
        "expression_statement" if is_lone_string(site.node) => Layout::Ignored,

        "type" | ":" if matches!(parent, "typed_parameter" | "typed_default_parameter") => {
            Layout::Hint
        }
        // Outside a function an annotation may declare a field, and so is more than a hint.
        "type" | ":" if parent == "assignment" && is_in_function(site) => Layout::Hint,
        "type" | "->" if parent == "function_definition" => Layout::Hint,

        "tuple" if parent == "with_item" => Layout::Unbracketed,
        "tuple_pattern" if !site.text_of(site.node).contains(',') => Layout::Unbracketed,
        "with_clause" | "import_from_statement" => Layout::Unbracketed,
        "argument_list" if parent == "class_definition" => Layout::Unbracketed,
        "generator_expression" => Layout::Grouped,
        kind if TUPLES.contains(&kind) => Layout::Grouped,

        "," if TUPLES.contains(&parent) => Layout::Ignored,
        // `a[1,]` is not `a[1]`.
        "," if parent == "subscript" && has_one_index(site) => Layout::Kept,
        _ => Layout::Usual,
    }
}

/// A docstring, or a string used as a comment.
fn is_lone_string(statement: Node) -> bool {
    statement.named_child_count() == 1
        && statement
            .named_child(0)
            .is_some_and(|child| matches!(child.kind(), "string" | "concatenated_string"))
}

fn is_in_function(site: &Site) -> bool {
    const MAX_LEVELS: usize = 50;
    for ancestor in site.ancestors.iter().rev().take(MAX_LEVELS) {
        match ancestor.kind() {
            "function_definition" => return true,
            "class_definition" => return false,
            _ => {}
        }
    }
    false
}

/// Whether the subscript around this comma holds only the value and one index.
fn has_one_index(comma: &Site) -> bool {
    comma
        .parent()
        .is_some_and(|subscript| code_children(subscript).len() == 2)
}

/// The functions and classes that `__all__` lists.
fn listed_definitions(file: &Site) -> Vec<Mode> {
    let statements = code_children(file.node);
    let texts = statements.iter().map(|it| file.text_of(*it));
    let listed: FxHashSet<&str> = texts
        .filter(|it| it.starts_with("__all__"))
        .flat_map(names)
        .collect();
    let mut modes = Vec::new();
    if listed.is_empty() {
        return modes;
    }
    for &statement in &statements {
        let definition = statement
            .child_by_field_name("definition")
            .unwrap_or(statement);
        if field_text(definition, "name", file.text).is_some_and(|name| listed.contains(name)) {
            modes.push(Mode::harmless_to_add(statement.byte_range(), "__all__"));
        }
    }
    modes
}
