//! What a command line showed and edited, as far as its words and its output tell.

use std::collections::BTreeMap;
use std::time::SystemTime;

use super::split::{Command, split};
use super::{Activity, Folder, matches, ranges};
use crate::base::{Lines, RelPath};
use crate::hook::table::Place;

/// A longer command line is mostly the text of a file that it writes.
const MAX_NAMES: usize = 2_000;
/// A longer pipeline narrows a file's lines no further.
const MAX_STAGES: usize = 4;
/// They run the command that follows them.
const WRAPPERS: [&str; 8] = ["sudo", "env", "time", "nice", "xargs", "git", "do", "then"];
const STREAM_EDITORS: [&str; 2] = ["sed", "perl"];
/// The commands of git that bring in other commits.
const TREE_MOVERS: [&str; 8] = [
    "pull",
    "merge",
    "rebase",
    "checkout",
    "switch",
    "reset",
    "cherry-pick",
    "stash",
];

/// What a program does with the files that it is given.
enum Effect {
    Enters,
    /// It gives them to the commands that follow, in a variable.
    Loops,
    Shows,
    Searches,
    Edits,
    /// It changes them in place, and is often given many.
    Rewrites,
    Removes,
    /// It may have changed any of them.
    Unknown,
    Nothing,
}

pub fn activity(line: &str, output: &str, mut folder: Folder, since: SystemTime) -> Activity {
    let commands = commands(line);
    let mut activity = Activity::default();
    let mut searched: Option<(Vec<RelPath>, Folder)> = None;
    let mut looped: BTreeMap<&str, Vec<RelPath>> = BTreeMap::new();
    let mut may_have_edited = false;
    for (position, command) in commands.iter().enumerate().take(MAX_NAMES) {
        let outputs = command.outputs.iter().filter_map(|name| folder.file(name));
        let outputs: Vec<RelPath> = outputs.collect();
        let writes_a_file = !outputs.is_empty();
        activity.edited.extend(outputs);
        let Some((program, arguments)) = program_of(command) else {
            continue;
        };
        activity.has_moved_tree |= moves_tree(&program, arguments);
        let names = arguments.iter().filter(|word| !word.starts_with('-'));
        let mut own_folder = folder.clone();
        if let Some((name, _)) = folder_of_git(command) {
            own_folder.enter(name);
        }
        let files = || -> Vec<RelPath> {
            let files_of = |name: &String| {
                if let Some(variable) = name.strip_prefix('$') {
                    let files = looped.get(variable.trim_matches(['{', '}']));
                    return files.cloned().unwrap_or_default();
                }
                own_folder.files(name)
            };
            names.clone().flat_map(files_of).collect()
        };
        match effect(&program, arguments) {
            Effect::Enters => folder.enter(arguments.last().map_or(".", String::as_str)),
            Effect::Loops => {
                let files = files();
                looped.insert(arguments.first().map_or("", String::as_str), files);
            }
            Effect::Shows if writes_a_file => {}
            Effect::Shows => {
                let piped = commands[position + 1..]
                    .iter()
                    .take_while(|next| next.is_piped);
                let stages = [command].into_iter().chain(piped.take(MAX_STAGES));
                let shown = ranges::shown(stages.map_while(program_of));
                for path in files() {
                    activity.seen.extend(places(path, shown.as_deref()));
                }
            }
            Effect::Searches => {
                let (paths, _) = searched.get_or_insert_with(|| (Vec::new(), own_folder.clone()));
                paths.extend(names.filter_map(|name| own_folder.file(name)));
            }
            Effect::Edits => activity.edited.extend(files()),
            Effect::Rewrites => {
                // A pattern, a variable or `xargs` stands for files that the line does not name.
                let last_file = arguments.last().and_then(|name| folder.file(name));
                activity.has_unnamed_edits |= last_file.is_none() || command.is_piped;
                activity
                    .edited
                    .extend(names.filter_map(|name| folder.file(name)));
            }
            Effect::Removes => {
                let paths = names.filter_map(|name| own_folder.resolve(name));
                activity
                    .edited
                    .extend(paths.filter(|path| !path.under(folder.root).is_dir()));
            }
            Effect::Unknown => may_have_edited = true,
            Effect::Nothing => {}
        }
    }
    if let Some((paths, folder)) = searched {
        activity.seen.extend(matches::seen(output, &paths, &folder));
    }
    if may_have_edited {
        activity.edited.extend(folder.patched_by(line));
        activity.edited.extend(changed_files(line, &folder, since));
    }
    activity
}

/// Whether it may change the files, as managing stashes and starting a branch in place do not.
fn moves_tree(program: &str, arguments: &[String]) -> bool {
    let mut words = Vec::from_iter(arguments.iter().map(String::as_str));
    words.retain(|word| !matches!(*word, "-q" | "--quiet"));
    match (program, &words[..]) {
        ("stash", ["list" | "show" | "drop" | "clear" | "create" | "store", ..])
        | ("checkout", ["-b" | "-B", _])
        | ("switch", ["-c" | "-C" | "--create" | "--force-create", _]) => false,
        _ => TREE_MOVERS.contains(&program),
    }
}

fn places(path: RelPath, shown: Option<&[Lines]>) -> Vec<Place> {
    let Some(shown) = shown else {
        return vec![Place::file(path)];
    };
    let place = |lines: &Lines| Place {
        path: path.clone(),
        lines: Some(*lines),
    };
    shown.iter().map(place).collect()
}

/// Those of the script, if the line is `bash -c SCRIPT`.
fn commands(line: &str) -> Vec<Command> {
    let commands = split(line);
    if let [only] = &commands[..]
        && let Some((program, [option, script])) = program_of(only)
        && program.ends_with("sh")
        && matches!(option.as_str(), "-c" | "-lc")
    {
        return split(script);
    }
    commands
}

/// The program's name in lower case, and its arguments.
fn program_of(command: &Command) -> Option<(String, &[String])> {
    let is_prefix = |word: &String| {
        WRAPPERS.contains(&word.as_str()) || word.contains('=') || word.starts_with('-')
    };
    let words = folder_of_git(command).map_or(&command.words[..], |(_, rest)| rest);
    let position = words.iter().position(|word| !is_prefix(word))?;
    let name = words[position].rsplit(['/', '\\']).next()?;
    Some((name.to_lowercase(), &words[position + 1..]))
}

/// The folder of `git -C FOLDER`, and the words after it.
fn folder_of_git(command: &Command) -> Option<(&str, &[String])> {
    match &command.words[..] {
        [git, option, name, rest @ ..] if git == "git" && option == "-C" => {
            Some((name.as_str(), rest))
        }
        _ => None,
    }
}

fn effect(program: &str, arguments: &[String]) -> Effect {
    let is_in_place = arguments.iter().any(|word| {
        let letters = word.trim_start_matches(['-', '0', 'E', 'n', 'p', 'r']);
        word.starts_with('-') && letters.starts_with('i')
    });
    let runs_editor = arguments
        .iter()
        .any(|word| STREAM_EDITORS.contains(&word.as_str()));
    if is_in_place && (STREAM_EDITORS.contains(&program) || (program == "find" && runs_editor)) {
        return Effect::Rewrites;
    }
    match program {
        "cd" | "pushd" | "set-location" => Effect::Enters,
        "for" => Effect::Loops,
        "cat" | "bat" | "nl" | "less" | "more" | "head" | "tail" | "sed" | "awk" | "blame"
        | "get-content" | "gc" | "type" => Effect::Shows,
        "grep" | "egrep" | "rg" | "ag" | "ack" | "ugrep" | "select-string" => Effect::Searches,
        "tee" | "set-content" => Effect::Edits,
        "rm" | "mv" | "remove-item" | "move-item" => Effect::Removes,
        "ls" | "wc" | "echo" | "find" | "diff" | "status" | "log" | "show" | "add" | "commit"
        | "wikic" => Effect::Nothing,
        _ => Effect::Unknown,
    }
}

/// The files that the line names anywhere, even inside a script, and that changed while it ran.
fn changed_files(line: &str, folder: &Folder, since: SystemTime) -> Vec<RelPath> {
    let is_in_path = |c: char| c.is_alphanumeric() || "/\\._-+@".contains(c);
    let has_changed = |path: &RelPath| {
        let modified = path
            .under(folder.root)
            .metadata()
            .and_then(|it| it.modified());
        modified.is_ok_and(|time| time >= since)
    };
    line.split(|c| !is_in_path(c))
        .filter(|name| !name.is_empty())
        .take(MAX_NAMES)
        .filter_map(|name| folder.file(name))
        .filter(has_changed)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commands_that_may_change_the_files_move_the_tree() {
        for (line, expected) in [
            ("git stash list", false),
            ("git -C app stash show -p", false),
            ("git checkout -q -b fix", false),
            ("git switch -c fix", false),
            ("git stash", true),
            ("git stash pop", true),
            ("git stash -m list", true),
            ("git checkout main", true),
            ("git checkout -b fix origin/main", true),
            ("git switch -c fix v1", true),
        ] {
            let commands = commands(line);
            let (program, arguments) = program_of(&commands[0]).unwrap();
            assert_eq!(moves_tree(&program, arguments), expected, "{line}");
        }
    }
}
