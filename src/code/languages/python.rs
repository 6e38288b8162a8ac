//! Python.

use tree_sitter::Node;

use crate::base::RelPath;
use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{Found, Layout, Site, Spec, children, import, text_of};
use crate::code::{Import, Kind, Quirk, Usage, Visibility, comments};

pub const SPEC: Spec = Spec {
    name: "Python",
    extensions: &["py", "pyi"],
    grammar: || tree_sitter_python::LANGUAGE.into(),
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
    closures: &["lambda"],
    bindings: &[
        "parameters",
        "typed_parameter",
        "default_parameter",
        "typed_default_parameter",
        "assignment",
    ],
    imports: &["import_statement", "import_from_statement"],
    read_imports,
    locate,
    separator: ".",
    layout,
    interpreters: &["python"],
    constructors: &["__init__", "__new__", "__post_init__"],
    docstring: Some(docstring),
    usage,
    folder_module: Some("__init__.py"),
    has_open_types: false,
    quirks: &[
        Quirk::AssignmentsDefine,
        Quirk::MainIsOrdinary,
        Quirk::QuotesAlike,
        Quirk::IdlePrefixes,
        Quirk::KeysAreValues,
    ],
    context_methods: &["__enter__", "__exit__", "__aenter__", "__aexit__"],
    builtin_contexts: &["open"],
    is_property: |method| {
        method
            .attributes
            .iter()
            .any(|name| name.ends_with("property"))
    },
    folder_files: &["__init__.py"],
    module_extensions: &["py"],
    ..Spec::DEFAULT
};

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    match found.kind {
        Kind::Constant => {
            let left = site.field("left")?;
            found.other_names = if left.kind().contains("pattern") {
                children(left)
            } else {
                vec![left]
            };
            found.other_names.retain(|it| it.kind() == "identifier");
            found.name = found.other_names.pop();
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

fn usage(site: &Site, usual: Usage) -> Option<Usage> {
    let after = site.around().1;
    let is_entered = || {
        (0..3).any(|level| site.kind_up(level) == "with_item")
            && site.kind_up(0) != "as_pattern_target"
    };
    let is_keyword_argument = after.starts_with('=') && !after.starts_with("==");
    match usual {
        Usage::Decorator => Some(usual),
        _ if !after.starts_with('.') && is_entered() => Some(Usage::Context),
        _ => (!is_keyword_argument).then_some(usual),
    }
}

/// The string that a body starts with.
fn docstring(mut body: &str) -> Option<String> {
    while body.trim_start().starts_with('#') {
        body = body.trim_start().split_once('\n')?.1;
    }
    let body = body.trim_start().trim_start_matches(['r', 'u']);
    let quotes = ["\"\"\"", "'''", "\""]
        .into_iter()
        .find(|quotes| body.starts_with(quotes))?;
    comments::doc(body[quotes.len()..].split(quotes).next()?)
}

fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let from = node
        .child_by_field_name("module_name")
        .map(|module| text_of(module, text));
    let mut cursor = node.walk();
    let named = node
        .children_by_field_name("name", &mut cursor)
        .map(|item| {
            let name = text_of(item.child_by_field_name("name").unwrap_or(item), text);
            let alias = item
                .child_by_field_name("alias")
                .map(|alias| text_of(alias, text));
            match from {
                Some(module) => import(node, module, Some(name), alias),
                // `import a.b` binds no `b`.
                None => import(
                    node,
                    name,
                    None,
                    alias.or(name.contains('.').then_some(name)),
                ),
            }
        });
    let all = from
        .filter(|_| text_of(node, text).ends_with('*'))
        .map(|module| import(node, module, Some("*"), None));
    named
        .chain(all)
        .map(|it| Import {
            is_reexport: true,
            ..it
        })
        .collect()
}

fn locate(resolver: &Resolver, from: &File, module: &str) -> Resolution {
    const ENDINGS: [&str; 3] = [".py", "/__init__.py", ".pyi"];
    let name = module.trim_start_matches('.');
    let (dots, stem) = (module.len() - name.len(), name.replace('.', "/"));
    if dots > 0 {
        let endings = if stem.is_empty() {
            &["__init__.py"][..]
        } else {
            &ENDINGS
        };
        let found = from
            .path
            .ancestors()
            .nth(dots - 1)
            .and_then(|package| resolver.first(&package, &stem, endings));
        return found.unwrap_or(Resolution::Unknown);
    }
    let top = name.split('.').next().unwrap_or_default();
    if !resolver.has_module(name.rsplit('.').next().unwrap_or(name), SPEC.extensions) {
        return Resolution::External(top.to_owned());
    }
    // A package is imported from the folder above it, which is itself no package.
    let is_no_package = |folder: &RelPath| !resolver.is_module_folder(folder);
    let above = || {
        from.path
            .ancestors()
            .filter(is_no_package)
            .find_map(|folder| {
                resolver
                    .first(&folder, &stem, &ENDINGS)
                    .or_else(|| resolver.first(&folder.child("src"), &stem, &ENDINGS))
            })
    };
    let elsewhere = || {
        let accepts = |start: &str| {
            RelPath::parse(start).is_ok_and(|folder| {
                is_no_package(&folder) && resolver.is_module_folder(&folder.child(top))
            })
        };
        resolver
            .ending_with(from, &format!("{stem}.py"), accepts)
            .or_else(|| {
                (name == top)
                    .then(|| resolver.ending_with(from, &format!("{stem}/__init__.py"), accepts))?
            })
    };
    // The root may itself be the package, whose name is then not among the paths.
    let in_root = || {
        resolver
            .first(&RelPath::root(), stem.split_once('/')?.1, &ENDINGS)
            .filter(|_| !is_no_package(&RelPath::root()))
    };
    above()
        .or_else(elsewhere)
        .or_else(in_root)
        .unwrap_or_else(|| Resolution::External(top.to_owned()))
}

fn layout(site: &Site) -> Layout {
    let (node, parent) = (site.node, site.kind_up(0));
    let is_in_function = || {
        site.ancestors
            .iter()
            .rev()
            .take(50)
            .map(|it| it.kind())
            .find(|kind| kind.ends_with("n_definition") || *kind == "class_definition")
            == Some("function_definition")
    };
    let is_typed = matches!(parent, "typed_parameter" | "typed_default_parameter");
    match node.kind() {
        "block" => Layout::Indented,
        "expression_statement"
            if node.named_child_count() == 1
                && node
                    .named_child(0)
                    .is_some_and(|it| matches!(it.kind(), "string" | "concatenated_string")) =>
        {
            Layout::Ignored
        }
        "type" | ":" if is_typed || (parent == "assignment" && is_in_function()) => Layout::Hint,
        "type" | "->" if parent == "function_definition" => Layout::Hint,
        "tuple" if matches!(parent, "with_item") => Layout::Unbracketed,
        "tuple_pattern" if !site.text_of(node).contains(',') => Layout::Unbracketed,
        "tuple" | "expression_list" | "pattern_list" | "tuple_pattern" | "generator_expression" => {
            Layout::Grouped
        }
        "with_clause" | "import_from_statement" => Layout::Unbracketed,
        "argument_list" if parent == "class_definition" => Layout::Unbracketed,
        "," if matches!(
            parent,
            "tuple" | "expression_list" | "pattern_list" | "tuple_pattern"
        ) =>
        {
            Layout::Ignored
        }
        "," if parent == "subscript"
            && site.up(0).is_some_and(|it| {
                children(it)
                    .iter()
                    .filter(|it| it.is_named() && !it.is_extra())
                    .count()
                    == 2
            }) =>
        {
            Layout::Kept
        }
        ";" => Layout::Ignored,
        _ => Layout::Usual,
    }
}
