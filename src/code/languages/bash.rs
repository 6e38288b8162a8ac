//! Bash.

use tree_sitter::Node;

use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{Layout, Spec, import, text_of, unquoted};
use crate::code::{Import, Kind, Usage};

pub const SPEC: Spec = Spec {
    name: "Bash",
    extensions: &["sh", "bash"],
    grammar: || tree_sitter_bash::LANGUAGE.into(),
    definitions: &[
        ("function_definition", Kind::Function),
        ("variable_assignment", Kind::Constant),
    ],
    refine: |site, _| (site.kind_up(0) != "command").then_some(()),
    wrappers: &["declaration_command"],
    dots: &[],
    imports: &["command"],
    read_imports,
    locate,
    layout: |site| {
        if site.node.kind() == ";" {
            Layout::Ignored
        } else {
            Layout::Usual
        }
    },
    interpreters: &["bash", "/sh"],
    usage: |site, _| (site.kind_up(0) == "command_name").then_some(Usage::Call),
    ..Spec::DEFAULT
};

fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let field = |name| node.child_by_field_name(name).map(|it| text_of(it, text));
    let script = field("argument").filter(|_| matches!(field("name"), Some("source" | ".")));
    script
        .map(|script| import(node, unquoted(script), Some("*"), None))
        .into_iter()
        .collect()
}

/// A path that starts with a variable is known by its end.
fn locate(resolver: &Resolver, from: &File, script: &str) -> Resolution {
    let known = script
        .rsplit_once(['$', ')', '}'])
        .and_then(|(_, rest)| rest.split_once('/'))
        .map_or(script, |(_, tail)| tail);
    let beside = resolver.first(&from.path.folder(), known, &[""]);
    beside
        .or_else(|| resolver.ending_with(from, known.trim_start_matches("./"), |_| true))
        .unwrap_or(Resolution::Unknown)
}
