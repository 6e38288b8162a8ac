//! Rust.

use std::ops::Range;

use tree_sitter::Node;

use crate::base::RelPath;
use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{
    Found, Layout, Site, Spec, bare_type, child_of_kind, children, import, names, text_of,
};
use crate::code::{Import, Kind, Quirk, Visibility};

pub const SPEC: Spec = Spec {
    name: "Rust",
    extensions: &["rs"],
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    veils,
    definitions: &[
        ("function_item", Kind::Function),
        ("function_signature_item", Kind::Function),
        ("struct_item", Kind::Class),
        ("enum_item", Kind::Class),
        ("union_item", Kind::Class),
        ("trait_item", Kind::Interface),
        ("type_item", Kind::Alias),
        ("associated_type", Kind::Alias),
        ("impl_item", Kind::Extension),
        ("mod_item", Kind::Module),
        ("macro_definition", Kind::Macro),
        ("const_item", Kind::Constant),
        ("static_item", Kind::Constant),
        ("field_declaration", Kind::Field),
        ("enum_variant", Kind::Field),
    ],
    refine,
    bases: &["trait_bounds"],
    attributes: &["attribute_item"],
    closures: &["closure_expression"],
    bindings: &["parameter", "let_declaration", "field_declaration"],
    dots: &[".", "::"],
    imports: &["use_declaration"],
    read_imports,
    locate,
    separator: "::",
    layout,
    // `mod name;` and `'name` use nothing of that name.
    usage: |site, usual| {
        (!matches!(site.kind_up(0), "mod_item" | "lifetime" | "label")).then_some(usual)
    },
    quirks: &[
        Quirk::InnerDocComments,
        Quirk::InlineTests,
        Quirk::TrailingBounds,
        Quirk::NamelessConstants,
        Quirk::FilesAreModules,
    ],
    folder_files: &["mod.rs", "lib.rs"],
    folder_namesake: Some("../*.rs"),
    module_extensions: &["rs"],
    ..Spec::DEFAULT
};

/// Items wrapped in a macro, as in `cfg_rt! { ... }`, are only tokens to the grammar.
fn veils(root: Node, text: &str) -> Vec<Range<usize>> {
    let (mut veils, mut holders) = (Vec::new(), vec![root]);
    while let Some(holder) = holders.pop() {
        for item in children(holder) {
            match item.kind() {
                "mod_item" | "impl_item" | "trait_item" => {
                    holders.extend(item.child_by_field_name("body"))
                }
                "expression_statement" => holders.push(item),
                "macro_invocation" => {
                    let Some(body) = child_of_kind(item, &["token_tree"])
                        .filter(|it| text_of(*it, text).starts_with('{'))
                    else {
                        continue;
                    };
                    let mut words = children(body)
                        .into_iter()
                        .skip(1)
                        .filter(|it| !it.is_extra())
                        .map(|it| text_of(it, text));
                    let first = words.find(|word| *word != "#" && !word.starts_with('['));
                    if matches!(
                        first,
                        Some(
                            "pub"
                                | "fn"
                                | "impl"
                                | "struct"
                                | "enum"
                                | "mod"
                                | "use"
                                | "trait"
                                | "const"
                                | "unsafe"
                                | "async"
                                | "type"
                                | "macro_rules"
                        )
                    ) || first.is_some_and(|it| it.starts_with("cfg_"))
                    {
                        veils.extend([
                            item.start_byte()..body.start_byte() + 1,
                            body.end_byte() - 1..body.end_byte(),
                        ]);
                    }
                }
                _ => {}
            }
        }
    }
    veils
}

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    let is_of_trait = site.within == Some(Kind::Interface)
        || site
            .up(1)
            .is_some_and(|it| it.child_by_field_name("trait").is_some());
    found.visibility = match child_of_kind(site.node, &["visibility_modifier"])
        .map(|it| site.text_of(it))
    {
        Some("pub") => Visibility::Public,
        Some(_) => Visibility::Internal,
        None if is_of_trait || found.kind == Kind::Macro || site.node.kind() == "enum_variant" => {
            Visibility::Public
        }
        None => Visibility::Private,
    };
    match found.kind {
        // `mod name;` only says that another file exists.
        Kind::Module => drop(found.body?),
        Kind::Macro => found.body = child_of_kind(site.node, &["{", "("]),
        Kind::Extension => {
            let mut implemented = site.field("type")?;
            while let Some(inner) = implemented
                .child_by_field_name("type")
                .or(implemented.child_by_field_name("name"))
            {
                implemented = inner;
            }
            found.name = Some(implemented);
            found.bases.extend(
                site.field("trait")
                    .and_then(|it| bare_type(site.text_of(it)))
                    .map(str::to_owned),
            );
        }
        _ => {}
    }
    Some(())
}

fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let mut imports = Vec::new();
    let mut pending: Vec<(String, Node)> = node
        .child_by_field_name("argument")
        .map(|it| (String::new(), it))
        .into_iter()
        .collect();
    while let Some((prefix, item)) = pending.pop().filter(|(prefix, _)| prefix.len() < 500) {
        let field = |name| item.child_by_field_name(name);
        let joined = |tail: Option<Node>| {
            names(&prefix)
                .chain(names(tail.map_or("", |it| text_of(it, text))))
                .collect::<Vec<_>>()
                .join("::")
        };
        match item.kind() {
            "scoped_use_list" => {
                pending.extend(field("list").map(|list| (joined(field("path")), list)))
            }
            "use_list" => pending.extend(
                children(item)
                    .into_iter()
                    .rev()
                    .filter(|it| it.is_named() && !it.is_extra())
                    .map(|it| (prefix.clone(), it)),
            ),
            "use_wildcard" => imports.push(import(node, &joined(Some(item)), Some("*"), None)),
            _ => {
                let alias = field("alias").map(|it| text_of(it, text));
                let path = joined(if alias.is_some() {
                    field("path")
                } else {
                    Some(item)
                });
                let path = path.trim_end_matches("::self");
                let (module, name) = path
                    .rsplit_once("::")
                    .map_or((path, None), |(module, name)| (module, Some(name)));
                imports.push(import(node, module, name, alias));
            }
        }
    }
    imports
        .into_iter()
        .map(|it| Import {
            is_reexport: true,
            ..it
        })
        .collect()
}

fn locate(resolver: &Resolver, from: &File, module: &str) -> Resolution {
    let is_crate_root = |folder: &RelPath| {
        ["lib.rs", "main.rs"]
            .iter()
            .any(|name| resolver.has(&folder.child(name)))
    };
    let is_folder_file = matches!(from.path.name(), "mod.rs" | "lib.rs" | "main.rs");
    let own = if is_folder_file {
        from.path.folder()
    } else {
        from.path.folder().child(from.path.stem())
    };
    let file_of = |module: &RelPath| {
        resolver
            .first(module, "", &["mod.rs", "lib.rs", "main.rs"])
            .or_else(|| resolver.first(&module.folder(), module.name(), &[".rs"]))
    };
    let mut parts = module.split("::");
    let first = parts.next().unwrap_or_default();
    let start = match first {
        "crate" => from
            .path
            .ancestors()
            .find(is_crate_root)
            .unwrap_or_else(|| from.path.folder()),
        "self" => own,
        "super" => own.folder(),
        "std" | "core" | "alloc" => return Resolution::Unknown,
        _ if file_of(&own.child(first)).is_some() => own.child(first),
        _ if first.starts_with(char::is_uppercase) => return Resolution::Unknown,
        _ => match resolver
            .packages
            .crates
            .iter()
            .find(|(name, _)| name == first)
        {
            Some((_, folder)) => folder.child("src"),
            None => return Resolution::External(first.to_owned()),
        },
    };
    let target = parts.fold(start, |at, part| {
        if part == "super" {
            at.folder()
        } else {
            at.child(part)
        }
    });
    // What follows the last file is a type, or a module written inline.
    let found = file_of(&target).or_else(|| {
        file_of(&target.folder())
            .filter(|_| module.contains("::") && target.name().starts_with(char::is_uppercase))
    });
    found.unwrap_or(Resolution::Unknown)
}

fn layout(site: &Site) -> Layout {
    let parent = site.kind_up(0);
    let code = |node: Node<'_>| {
        children(node)
            .into_iter()
            .filter(|it| it.is_named() && !it.is_extra())
            .map(|it| it.kind().to_owned())
            .collect::<Vec<_>>()
    };
    let leaves = |statement: Node| {
        statement.named_child(0).is_some_and(|it| {
            matches!(
                it.kind(),
                "return_expression" | "break_expression" | "continue_expression"
            )
        })
    };
    match site.node.kind() {
        "block"
            if matches!(parent, "closure_expression" | "match_arm")
                && code(site.node).len() == 1 =>
        {
            Layout::Unbracketed
        }
        "," if parent == "match_arm" || parent == "where_clause" => Layout::Ignored,
        "," if parent.starts_with("tuple_")
            && parent != "tuple_struct_pattern"
            && site
                .up(0)
                .is_some_and(|it| it.child_count() < 6 && code(it).len() == 1) =>
        {
            Layout::Kept
        }
        ";" if parent == "expression_statement" && site.up(0).is_some_and(leaves) => {
            Layout::Ignored
        }
        _ => Layout::Usual,
    }
}
