//! Go.

use tree_sitter::Node;

use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{
    Found, Layout, Scope, Site, Spec, bare_type, child_of_kind, further, import, text_of, unquoted,
};
use crate::code::{Import, Kind, Quirk, Visibility};

pub const SPEC: Spec = Spec {
    name: "Go",
    extensions: &["go"],
    grammar: || tree_sitter_go::LANGUAGE.into(),
    definitions: &[
        ("function_declaration", Kind::Function),
        ("method_declaration", Kind::Method),
        ("method_elem", Kind::Method),
        ("type_spec", Kind::Alias),
        ("type_alias", Kind::Alias),
        ("const_spec", Kind::Constant),
        ("var_spec", Kind::Constant),
        ("field_declaration", Kind::Field),
    ],
    refine,
    wrappers: &["type_declaration", "const_declaration", "var_declaration"],
    closures: &["func_literal"],
    bindings: &["parameter_declaration", "short_var_declaration", "var_spec"],
    imports: &["import_spec"],
    read_imports,
    namespaces: &["package_clause"],
    locate,
    scope: Scope::Folder,
    layout: |site| {
        if site.node.kind() == ";" && site.kind_up(0) != "for_clause" {
            Layout::Ignored
        } else {
            Layout::Usual
        }
    },
    quirks: &[
        Quirk::CountedConstants,
        Quirk::NamesBeforeTypes,
        Quirk::ImplicitInterfaces,
    ],
    folder_doc_file: Some("doc.go"),
    folder_namesake: Some("*.go"),
    module_extensions: &["go"],
    ..Spec::DEFAULT
};

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    let name = Some(site.text_of(found.name?)).filter(|name| *name != "_")?;
    found.visibility = if name.starts_with(char::is_uppercase) {
        Visibility::Public
    } else {
        Visibility::Internal
    };
    found.other_names = further(site.node, "name");
    found.owner = site
        .field("receiver")
        .and_then(|receiver| bare_type(site.text_of(receiver)))
        .map(str::to_owned);
    if let Some(shape) = site.field("type").filter(|_| found.kind == Kind::Alias) {
        found.body = child_of_kind(shape, &["field_declaration_list", "{"]);
        found.kind = match shape.kind() {
            "struct_type" => Kind::Class,
            "interface_type" => Kind::Interface,
            _ => Kind::Alias,
        };
    }
    Some(())
}

fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let field = |name| node.child_by_field_name(name).map(|it| text_of(it, text));
    let Some(path) = field("path").map(unquoted) else {
        return Vec::new();
    };
    match field("name") {
        Some(".") => vec![import(node, path, Some("*"), None)],
        alias => vec![import(node, path, None, alias)],
    }
}

fn locate(resolver: &Resolver, _: &File, module: &str) -> Resolution {
    let own = resolver.packages.go.iter().find_map(|(name, folder)| {
        let rest = module
            .strip_prefix(name.as_str())
            .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
        resolver.in_folder(&folder.join(rest)?)
    });
    let is_standard = !module.split('/').next().unwrap_or_default().contains('.');
    own.unwrap_or_else(|| {
        if is_standard {
            Resolution::Unknown
        } else {
            Resolution::External(module.split('/').take(3).collect::<Vec<_>>().join("/"))
        }
    })
}
