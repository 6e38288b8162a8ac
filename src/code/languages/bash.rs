//! Bash.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use tree_sitter::Node;

use crate::base::text::pattern;
use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{
    Found, IndirectCall, Layout, Site, Spec, code_children, field_text, text_of, unquoted,
};
use crate::code::type_rules::Part;
use crate::code::{EvidenceRules, Import, Kind, Mode, Usage};

pub const SPEC: Spec = Spec {
    name: "Bash",
    extensions: &["sh", "bash"],
    interpreters: &["bash", "/sh"],
    grammar: || tree_sitter_bash::LANGUAGE.into(),

    definitions: &[
        ("function_definition", Kind::Function),
        ("variable_assignment", Kind::Constant),
    ],
    refine,
    wrappers: &["declaration_command"],

    dots: &[],
    usage,
    indirect_call: Some(trap_handler),

    imports: &["command_name"],
    read_imports,
    locate,

    layout,
    evidence: EVIDENCE,
    ..Spec::DEFAULT
};

const EVIDENCE: EvidenceRules = EvidenceRules {
    synonyms: &[
        ("expansion", "${", "$"),
        ("expansion", "}", ""),
        ("function_definition", "function", ""),
        ("function_definition", "(", ""),
        ("function_definition", ")", ""),
    ],
    respelling,
    plain_token,
    locals: &[
        ("variable_assignment", Part::Where(local_name)),
        ("declaration_command", Part::Where(unset_local_name)),
        ("for_statement", Part::Field("variable")),
    ],
    modes,
    unlisted_names: &["variable_name"],
    ..EvidenceRules::DEFAULT
};

/// An escaped character, or a variable with no braces: by its name, its position, or its number as a local.
static BARE_VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\\.|\$\$|\$([A-Za-z_][A-Za-z0-9_]*|[0-9]|\x00[^\x00]*\x00)"));

/// The options that decide whether a script goes on after a failure.
fn modes(file: &Site) -> Vec<Mode> {
    let whole = file.node.byte_range();
    let switches = switches(file);
    let mut modes = Vec::new();
    for (option, on, off) in [
        ("errexit", "set -e", "set +e"),
        ("pipefail", "set -o pipefail", "set +o pipefail"),
    ] {
        let of_option = switches.iter().filter(|it| it.option == option);
        let mut from_first_on = of_option.skip_while(|it| !it.is_on);
        if from_first_on.next().is_none() {
            continue;
        }
        // What holds in the end also holds for the functions that are defined above it.
        modes.push(Mode::new(whole.clone(), on));
        let mut off_since = None;
        for switch in from_first_on {
            if !switch.is_on {
                off_since.get_or_insert(switch.at);
            } else if let Some(start) = off_since.take() {
                modes.push(Mode::new(start..switch.at, off));
            }
        }
        if off_since.is_some() {
            modes.push(Mode::new(whole.clone(), off));
        }
    }
    modes
}

struct Switch<'a> {
    at: usize,
    option: &'a str,
    is_on: bool,
}

/// What the `set` commands at the top level turn on and off, in order. Of the letters, only `e` is read.
fn switches<'a>(file: &Site<'a, '_>) -> Vec<Switch<'a>> {
    let mut switches = Vec::new();
    for command in code_children(file.node) {
        if field_text(command, "name", file.text) != Some("set") {
            continue;
        }
        let mut words = file.text_of(command).split_whitespace().skip(1);
        // Any other word starts the script's new arguments.
        while let Some(word) = words.next()
            && let Some(letters) = word.strip_prefix(['-', '+'])
            && letters.starts_with(char::is_alphabetic)
        {
            for letter in letters.chars() {
                let option = match letter {
                    'e' => "errexit",
                    'o' => words.next().unwrap_or_default(),
                    _ => continue,
                };
                switches.push(Switch {
                    at: command.start_byte(),
                    option: option.trim_matches(['"', '\'']),
                    is_on: word.starts_with('-'),
                });
            }
        }
    }
    switches
}

/// Backticks are `$(` and `)`.
fn respelling(site: &Site) -> Option<String> {
    if site.node.kind() != "`" {
        return None;
    }
    let opens = site.parent()?.child(0) == Some(site.node);
    Some(if opens { "$(" } else { ")" }.to_owned())
}

/// `"$a"` is `"${a}"`.
fn plain_token(token: &str) -> Option<String> {
    let add_braces = |found: &Captures| match found.get(1) {
        Some(name) => format!("${{{}}}", name.as_str()),
        None => found[0].to_owned(),
    };
    token
        .starts_with('"')
        .then(|| BARE_VARIABLE.replace_all(token, add_braces).into_owned())
}

/// The `a` of `local a`.
fn unset_local_name<'t>(command: &Site<'_, 't>) -> Option<Node<'t>> {
    if !command.text_of(command.node).starts_with("local ") {
        return None;
    }
    Part::Kind(&["variable_name"]).of(command)
}

/// The `a` of `local a=1`.
fn local_name<'t>(assignment: &Site<'_, 't>) -> Option<Node<'t>> {
    let command = assignment.text_of(assignment.parent()?);
    if !command.starts_with("local ") {
        return None;
    }
    assignment.field("name")
}

/// Commands that run the command after them.
const LAUNCHERS: &[&str] = &[
    "command", "env", "exec", "nice", "nohup", "sudo", "time", "timeout", "xargs",
];
/// Commands that run the script which is their first argument.
const INTERPRETERS: &[&str] = &[
    "bash", "dash", "ksh", "node", "php", "python", "python3", "ruby", "sh", "tsx", "zsh",
];
/// How far into a command the script is looked for.
const MAX_WORDS: usize = 12;

fn refine<'t>(site: &Site<'_, 't>, _: &mut Found<'t>) -> Option<()> {
    // `LANG=C sort` sets the variable for that command only.
    if site.parent_kind() == "command" {
        return None;
    }
    Some(())
}

/// A bare word is a string, unless it is the name of a command.
fn usage(site: &Site, _: Usage) -> Option<Usage> {
    match site.parent_kind() {
        "command_name" => Some(Usage::Call),
        _ => None,
    }
}

/// The `clean_up` of `trap clean_up EXIT` and of `trap 'clean_up "$1"' EXIT`.
fn trap_handler<'t>(leaf: &Site<'_, 't>) -> Option<IndirectCall<'t>> {
    let before = leaf.text_before().trim_end_matches('"');
    if !before.trim_end_matches(' ').ends_with("trap") {
        return None;
    }
    let written = leaf.text_of(leaf.node);
    let code = written.trim_start_matches('\'');
    let name = code.split([' ', ';', '\'']).next()?;
    let start = leaf.node.start_byte() + written.len() - code.len();
    let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_');
    is_name.then(|| IndirectCall::Named(start..start + name.len()))
}

/// The script that a command sources or runs. `name` is the command's first word.
fn read_imports(name: Node, text: &str) -> Vec<Import> {
    let words = std::iter::successors(Some(name), Node::next_named_sibling);
    let mut words = words
        .take(MAX_WORDS)
        .map(|word| unquoted(text_of(word, text)));
    let Some(command) = words.find(|word| !is_before_command(word)) else {
        return Vec::new();
    };
    let program = command.rsplit('/').next().unwrap_or_default();
    if matches!(command, "source" | ".") {
        // Whoever sources this script gets that one's functions too.
        let sourced = words.next().map(|script| Import::wildcard(name, script));
        return Vec::from_iter(sourced.map(Import::reexported));
    }
    let script = if INTERPRETERS.contains(&program) {
        words.find(|word| !word.starts_with('-') && word.contains(['.', '/']))
    } else {
        command.contains('/').then_some(command)
    };
    Vec::from_iter(script.map(|script| Import::unnamed(name, script)))
}

/// Whether a word only says how the command after it is run: `sudo`, `-E`, `LANG=C`.
fn is_before_command(word: &str) -> bool {
    LAUNCHERS.contains(&word.rsplit('/').next().unwrap_or_default())
        || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        || word.contains('=')
}

fn locate(resolver: &Resolver, from: &File, script: &str) -> Resolution {
    let path = after_variables(script).unwrap_or(script);
    if path.starts_with(['/', '~']) {
        return Resolution::Unknown;
    }
    // A script runs in its own folder or in one above it, unless it changes to another.
    let mut folders = from.path.ancestors();
    folders
        .find_map(|folder| resolver.first(&folder, path, &[""]))
        .or_else(|| resolver.ending_with(from, path.trim_start_matches("./"), |_| true))
        .unwrap_or(Resolution::Unknown)
}

/// The part of a path that is known without running the script: `$HERE/lib/a.sh` gives `lib/a.sh`.
fn after_variables(path: &str) -> Option<&str> {
    let (_, rest) = path.rsplit_once(['$', ')', '}'])?;
    let (_, known) = rest.split_once('/')?;
    Some(known)
}

fn layout(site: &Site) -> Layout {
    match site.node.kind() {
        ";" => Layout::Ignored,
        _ => Layout::Usual,
    }
}
