//! C and C++.

use std::ops::Range;

use tree_sitter::Node;

use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{
    Found, Layout, Scope, Site, Spec, bare_type, further, import, names, text_of,
};
use crate::code::{Import, Kind, Language, Quirk, Visibility};

pub const SPEC: Spec = Spec {
    name: "C",
    extensions: &["c", "h"],
    grammar: || tree_sitter_c::LANGUAGE.into(),
    veils,
    definitions: &[
        ("function_definition", Kind::Function),
        ("declaration", Kind::Constant),
        ("field_declaration", Kind::Field),
        ("struct_specifier", Kind::Class),
        ("union_specifier", Kind::Class),
        ("enum_specifier", Kind::Class),
        ("class_specifier", Kind::Class),
        ("type_definition", Kind::Alias),
        ("alias_declaration", Kind::Alias),
        ("enumerator", Kind::Constant),
        ("preproc_def", Kind::Constant),
        ("preproc_function_def", Kind::Macro),
    ],
    refine,
    wrappers: &["template_declaration"],
    bases: &["base_class_clause"],
    closures: &["lambda_expression"],
    bindings: &["parameter_declaration", "declaration"],
    dots: &[".", "->", "::"],
    imports: &["preproc_include"],
    read_imports,
    locate,
    scope: Scope::Project,
    layout: |site| {
        if matches!(site.node.kind(), "preproc_arg" | "preproc_directive")
            || (site.node.kind().starts_with('#') && !site.node.is_named())
        {
            Layout::Words
        } else {
            Layout::Usual
        }
    },
    quirks: &[Quirk::BareEnumerators, Quirk::Headers],
    ..Spec::DEFAULT
};

pub const CPP: Spec = Spec {
    name: "C++",
    extensions: &["cc", "cpp", "cxx", "hh", "hpp", "hxx"],
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    implicit_self: true,
    family: Some(Language::C),
    ..SPEC
};

/// What the preprocessor would have dealt with, and the grammar cannot: macros that stand for attributes.
fn veils(root: Node, text: &str) -> Vec<Range<usize>> {
    let (mut veils, mut offset, mut is_directive) = (Vec::new(), 0, false);
    for line in text.split_inclusive('\n') {
        is_directive = is_directive || line.trim_start().starts_with('#');
        for word in names(line)
            .take(if is_directive { 0 } else { 30 })
            .filter(|word| is_attribute_macro(word))
        {
            let start = offset + (word.as_ptr() as usize - line.as_ptr() as usize);
            let after = &text[start + word.len()..];
            let is_annotation = word.contains("GUARDED_BY")
                || word.contains("LOCKS_")
                || word.ends_with("LOCK_FUNCTION");
            if is_annotation && after.starts_with('(') {
                veils.extend(
                    after
                        .bytes()
                        .take(200)
                        .position(|byte| byte == b')')
                        .map(|end| start..start + word.len() + end + 1),
                );
            } else if after.starts_with([' ', '\n'])
                && after
                    .trim_start()
                    .starts_with(|c: char| c.is_alphabetic() || "_{~".contains(c))
            {
                veils.push(start..start + word.len());
            }
        }
        is_directive = is_directive && line.trim_end().ends_with('\\');
        offset += line.len();
    }
    if veils.is_empty() {
        later_branches(root, text)
    } else {
        veils
    }
}

fn is_attribute_macro(word: &str) -> bool {
    let parts = [
        "API",
        "EXPORT",
        "EXTERN",
        "INLINE",
        "CONSTEXPR",
        "NODISCARD",
        "NORETURN",
        "NOEXCEPT",
        "_NAMESPACE",
        "CALLBACK",
        "DEPRECATED",
        "_FUNC",
        "GUARDED_BY",
        "LOCKS_",
    ];
    !word.contains(char::is_lowercase)
        && parts.iter().any(|part| word.contains(part))
        && (word.contains('_') || word == "WINAPI" || word == "CALLBACK")
}

/// Where a conditional cuts a construct in two, and so breaks the parse, only its first branch is read.
pub fn later_branches(root: Node, text: &str) -> Vec<Range<usize>> {
    let (mut veils, mut open, mut offset) = (Vec::new(), Vec::new(), 0);
    for line in text.split_inclusive('\n').filter(|_| root.has_error()) {
        let span = offset..offset + line.len();
        offset = span.end;
        match line.trim_start().strip_prefix('#').map(str::trim_start) {
            Some(word) if word.starts_with("if") && !line.trim_end().ends_with('\\') => {
                open.push((span, None))
            }
            Some(word) if word.starts_with("el") => open
                .last_mut()
                .into_iter()
                .for_each(|(_, other)| *other = other.or(Some(span.start))),
            Some(word) if word.starts_with("endif") => {
                let Some((start, other)) = open.pop() else {
                    continue;
                };
                let first = &text[start.end..other.unwrap_or(span.start)];
                let is_whole = first.len() > 2_000
                    || (first.matches('{').count() == first.matches('}').count()
                        && (first.trim_end().ends_with([';', '}', '/'])
                            || first.contains('#')
                            || first.trim().is_empty()));
                if !is_whole {
                    veils.extend([start, other.unwrap_or(span.start)..span.end]);
                }
            }
            _ => {}
        }
    }
    veils
}

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    if found.kind == Kind::Class {
        return found.body.map(drop);
    }
    // A name that is defined as nothing, such as an include guard, has no value to show or to cite.
    if site.node.kind() == "preproc_def" {
        site.field("value")?;
    }
    if found.kind == Kind::Macro {
        found.body = site.field("value");
    }
    let Some(mut name) = site.field("declarator") else {
        return Some(());
    };
    let innermost = |declarator| {
        std::iter::successors(Some(declarator), |it: &Node<'t>| {
            it.child_by_field_name("declarator")
        })
        .last()
    };
    found.other_names = further(site.node, "declarator")
        .into_iter()
        .filter_map(innermost)
        .filter(|it| it.child_count() == 0)
        .collect();
    let mut is_function = false;
    loop {
        is_function = name.kind() == "function_declarator"
            || (is_function && name.kind() != "parenthesized_declarator");
        let inner = match name.kind() {
            "qualified_identifier" | "template_function" => {
                let scope = name
                    .child_by_field_name("scope")
                    .and_then(|it| bare_type(site.text_of(it)));
                found.owner = scope.map(str::to_owned).or(found.owner.take());
                name.child_by_field_name("name")
            }
            "reference_declarator" | "parenthesized_declarator" => name.named_child(0),
            "operator_cast" => None,
            _ => name.child_by_field_name("declarator"),
        };
        let Some(inner) = inner else { break };
        name = inner;
    }
    found.name = Some(name);
    let is_declaration = site.node.kind() != "function_definition";
    if is_function && found.kind != Kind::Alias {
        found.kind = Kind::Function;
    }
    let header = site.text.get(site.node.start_byte()..name.start_byte())?;
    if site.within.is_none()
        && names(header).any(|word| word == "static")
        && !header.contains("inline")
    {
        found.visibility = Visibility::Private;
    }
    let is_local = site.within.is_some_and(Kind::is_callable);
    (!(is_local
        && (is_declaration || site.kind_up(0) == "compound_statement" && header.is_empty()))
        && !matches!(site.text_of(name), "if" | "while" | "for" | "switch"))
    .then_some(())
}

fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let path = node
        .child_by_field_name("path")
        .map(|path| text_of(path, text).trim_matches(['"', '<', '>']));
    path.map(|path| Import {
        is_reexport: true,
        ..import(node, path, Some("*"), None)
    })
    .into_iter()
    .collect()
}

fn locate(resolver: &Resolver, from: &File, header: &str) -> Resolution {
    let beside = resolver.first(&from.path.folder(), header, &[""]);
    beside
        .or_else(|| resolver.ending_with(from, header, |_| true))
        .unwrap_or(Resolution::Unknown)
}
