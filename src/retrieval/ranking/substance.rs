//! How likely a file of code is to be where the work is done, whatever its words.

use super::weights::WEIGHTS;
use crate::base::{RelPath, words};
use crate::code::{Kind, Outline};
use crate::retrieval::question::Question;

/// What folders and files call each operating system. The first name is Rust's.
const SYSTEMS: &[&[&str]] = &[
    &["linux"],
    &["windows", "win", "win32"],
    &["macos", "darwin", "osx"],
    &["freebsd"],
    &["netbsd"],
    &["openbsd"],
    &["solaris", "sunos", "illumos"],
    &["aix"],
    &["haiku"],
    &["plan9"],
];

/// What is left of the file's score, up to 1.
pub fn of(path: &RelPath, outline: &Outline, question: &Question) -> f64 {
    let own = || outline.definitions.iter().filter(|it| !it.is_test);
    let has_logic = outline
        .definitions
        .iter()
        .any(|it| matches!(it.kind, Kind::Function | Kind::Method) && !it.is_declaration);
    let declared =
        own().filter(|it| it.is_declaration).count() as f64 / own().count().max(1) as f64;
    let is_foreign = is_for_other_system(path, question, std::env::consts::OS);
    (1.0 - WEIGHTS.no_logic * f64::from(!has_logic))
        * (1.0 - WEIGHTS.declarations * declared)
        * (1.0 - WEIGHTS.other_system * f64::from(is_foreign))
}

/// Whether a folder, or an end of the file's name, names a system that is neither `host` nor in the question.
fn is_for_other_system(path: &RelPath, question: &Question, host: &str) -> bool {
    let mut words = path.stem().split(['_', '-', '.']);
    let names: Vec<&str> = path
        .folder_str()
        .split('/')
        .chain(words.next())
        .chain(words.next_back())
        .collect();
    let is_named = |system: &[&str]| {
        system
            .iter()
            .any(|it| names.iter().any(|name| name.eq_ignore_ascii_case(it)))
    };
    // By the word and not its stem, since a window is not Windows.
    let is_said = |name: &&str| {
        question
            .text
            .split(|c: char| !c.is_alphanumeric())
            .flat_map(words::parts)
            .any(|it| it.eq_ignore_ascii_case(name))
    };
    let is_meant = |system: &[&str]| system.contains(&host) || system.iter().any(is_said);
    let mut named = SYSTEMS.iter().filter(|system| is_named(system)).peekable();
    let is_unix = names.iter().any(|name| matches!(*name, "unix" | "posix"));
    match named.peek() {
        Some(_) => !named.any(|system| is_meant(system)),
        None => is_unix && host == "windows" && !is_meant(&["unix", "posix", "linux", "macos"]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_for_another_system_unless_it_is_the_hosts_or_is_asked_for() {
        let cases = [
            ("src/win/tty.c", "raw mode", "linux", true),
            ("lock_windows.go", "file lock", "macos", true),
            ("src/win/tty.c", "raw mode on Windows", "linux", false),
            ("src/win/tty.c", "size of the window", "linux", true),
            ("src/win/tty.c", "raw mode", "windows", false),
            ("src/unix/tty.c", "raw mode", "windows", true),
            ("src/unix/tty.c", "raw mode", "linux", false),
            ("src/winner.c", "score", "linux", false),
        ];
        for (path, question, host, expected) in cases {
            let found = is_for_other_system(
                &RelPath::parse(path).unwrap(),
                &Question::parse(question),
                host,
            );
            assert_eq!(found, expected, "{path} {question} {host}");
        }
    }
}
