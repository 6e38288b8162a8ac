//! Ruby.

mod directives;
mod imports;
mod indirect;
mod routes;
mod types;

use tree_sitter::Node;

use crate::code::spec::{Found, Scope, Site, Spec, children};
use crate::code::type_rules::Part;
use crate::code::{EvidenceRules, Kind, Mode, Quirk, Usage, Visibility};

pub const SPEC: Spec = Spec {
    name: "Ruby",
    extensions: &["rb", "rake"],
    interpreters: &["ruby"],
    grammar: || tree_sitter_ruby::LANGUAGE.into(),
    routes: Some(&routes::RULES),

    definitions: &[
        ("method", Kind::Function),
        ("singleton_method", Kind::Method),
        ("alias", Kind::Method),
        ("class", Kind::Class),
        ("module", Kind::Module),
        ("assignment", Kind::Constant),
    ],
    refine,
    bases: &["superclass"],
    constructors: &["initialize"],

    types: types::RULES,
    dots: &[".", "&.", "::"],
    usage,
    indirect_call: Some(indirect::read),
    implicit_self: true,

    imports: &["call"],
    read_imports: imports::read_imports,
    locate: imports::locate,
    scope: Scope::Project,
    module_extensions: &["rb"],
    evidence: EVIDENCE,

    quirks: &[Quirk::ReopenedModules, Quirk::RootedNames],
    ..Spec::DEFAULT
};

const EVIDENCE: EvidenceRules = EvidenceRules {
    synonyms: &[
        ("do_block", "do", "{"),
        ("do_block", "end", "}"),
        ("then", "then", ""),
    ],
    locals: &[
        ("exception_variable", Part::Last),
        ("for", Part::Field("pattern")),
    ],
    directives: directives::read,
    modes,
    unlisted_names: &["instance_variable"],
    mutations: &[("binary", Part::Where(appended_list))],
    respelling,
    ..EvidenceRules::DEFAULT
};

/// The magic comment at the top of a file.
fn modes(file: &Site) -> Vec<Mode> {
    const FROZEN: &str = "frozen_string_literal: true";
    let mut comments = children(file.node)
        .into_iter()
        .take_while(|it| it.kind() == "comment");
    if !comments.any(|it| file.text_of(it).contains(FROZEN)) {
        return Vec::new();
    }
    vec![Mode::harmless_to_add(file.node.byte_range(), FROZEN)]
}

/// `:a => 1` is `a: 1`.
fn respelling(site: &Site) -> Option<String> {
    let pair = site.parent().filter(|it| it.kind() == "pair")?;
    let key = pair
        .child_by_field_name("key")
        .filter(|it| it.kind() == "simple_symbol")?;
    if site.node == key {
        return Some(site.text_of(key).trim_start_matches(':').to_owned());
    }
    (site.node.kind() == "=>").then(|| ":".to_owned())
}

/// The `a` of `a << 1`.
fn appended_list<'t>(operation: &Site<'_, 't>) -> Option<Node<'t>> {
    if operation.field("operator")?.kind() != "<<" {
        return None;
    }
    operation.field("left")
}

/// How far above a method the line `private` is looked for.
const MAX_SECTION_LINES: usize = 2_000;

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    if found.kind == Kind::Constant {
        let target = site.field("left")?;
        if target.kind() != "constant" {
            return None;
        }
        found.name = Some(target);
        return Some(());
    }
    // An empty method has no body node, but is more than a declaration. Its `end` stands in.
    if found.body.is_none()
        && let Some(last) = site.node.child_count().checked_sub(1)
    {
        found.body = site.node.child(last as _);
    }
    if found.kind == Kind::Function
        && site.within.is_some()
        && let Some(class_body) = site.parent()
    {
        found.kind = Kind::Method;
        let above = site
            .text
            .get(class_body.start_byte()..site.node.start_byte())?;
        if ends_in_private_section(above) {
            found.visibility = Visibility::Private;
        }
    }
    Some(())
}

fn ends_in_private_section(code: &str) -> bool {
    for line in code.lines().rev().take(MAX_SECTION_LINES) {
        match line.trim() {
            "private" => return true,
            "public" => return false,
            _ => {}
        }
    }
    false
}

/// A call needs no brackets: `store.flush`.
fn usage(site: &Site, default: Usage) -> Option<Usage> {
    let is_called = site.parent_kind() == "call"
        && site.node.kind() == "identifier"
        && !site.text_after().starts_with('.');
    Some(if is_called { Usage::Call } else { default })
}
