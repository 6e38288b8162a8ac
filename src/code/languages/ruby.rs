//! Ruby.

use tree_sitter::Node;

use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{Found, Scope, Site, Spec, import, text_of, unquoted};
use crate::code::{Import, Kind, Quirk, Usage, Visibility};

pub const SPEC: Spec = Spec {
    name: "Ruby",
    extensions: &["rb", "rake"],
    grammar: || tree_sitter_ruby::LANGUAGE.into(),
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
    bindings: &["assignment"],
    dots: &[".", "&.", "::"],
    imports: &["call"],
    read_imports,
    locate,
    scope: Scope::Project,
    implicit_self: true,
    interpreters: &["ruby"],
    constructors: &["initialize"],
    // A call needs no brackets.
    usage: |site, usual| {
        let is_called = site.kind_up(0) == "call"
            && site.node.kind() == "identifier"
            && !site.around().1.starts_with('.');
        Some(if is_called { Usage::Call } else { usual })
    },
    quirks: &[Quirk::ReopenedModules],
    module_extensions: &["rb"],
    ..Spec::DEFAULT
};

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    if found.kind == Kind::Constant {
        found.name = site.field("left").filter(|left| left.kind() == "constant");
    } else {
        found.body = found.body.or_else(|| {
            site.node
                .child(site.node.child_count().checked_sub(1)? as _)
        });
    }
    if let Some(body) = site
        .up(0)
        .filter(|_| found.kind == Kind::Function && site.within.is_some())
    {
        found.kind = Kind::Method;
        let above = site.text.get(body.start_byte()..site.node.start_byte())?;
        if above
            .lines()
            .rev()
            .take(2_000)
            .map(str::trim)
            .find(|line| matches!(*line, "private" | "public"))
            == Some("private")
        {
            found.visibility = Visibility::Private;
        }
    }
    Some(())
}

fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let start = match node
        .child_by_field_name("method")
        .map(|method| text_of(method, text))
    {
        Some("require_relative") => "./",
        Some("require" | "autoload") => "",
        _ => return Vec::new(),
    };
    let path = node.child_by_field_name("arguments").and_then(|it| {
        text_of(it, text)
            .trim_matches(['(', ')'])
            .rsplit(',')
            .next()
    });
    path.map(|path| import(node, &format!("{start}{}", unquoted(path)), None, Some("")))
        .into_iter()
        .collect()
}

fn locate(resolver: &Resolver, from: &File, module: &str) -> Resolution {
    if module.starts_with('.') {
        return resolver
            .first(&from.path.folder(), module, &[".rb", ""])
            .unwrap_or(Resolution::Unknown);
    }
    let own = resolver.ending_with(from, &format!("{module}.rb"), |start| {
        start.is_empty() || start.ends_with("lib/")
    });
    own.unwrap_or_else(|| {
        Resolution::External(module.split('/').next().unwrap_or_default().to_owned())
    })
}
