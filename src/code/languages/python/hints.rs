//! One spelling for the type hints that mean the same.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::pattern;

/// What a hint is made of, without brackets for precedence and the quotes of a forward reference.
static PIECE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\w[\w.]*|\.\.\.|[\[\],|]"));
const GENERIC_BUILTINS: [&str; 6] = ["Dict", "FrozenSet", "List", "Set", "Tuple", "Type"];

/// `Optional[List["Job"]]` becomes `list [ Job ] | None`.
pub(super) fn plain(tokens: &[String]) -> Vec<String> {
    let written = tokens.join(" ").replace(" . ", ".");
    let mut plain = Vec::new();
    // For each open bracket, the name before it.
    let mut open = Vec::new();
    let mut previous = "";
    for piece in PIECE.find_iter(&written) {
        let piece = piece.as_str().trim_start_matches("typing.");
        match piece {
            "Optional" | "Union" => {}
            "[" => {
                open.push(previous);
                if !matches!(previous, "Optional" | "Union") {
                    plain.push("[".to_owned());
                }
            }
            "]" => match open.pop() {
                Some("Optional") => plain.extend(["|".to_owned(), "None".to_owned()]),
                Some("Union") => {}
                _ => plain.push("]".to_owned()),
            },
            "," if open.last() == Some(&"Union") => plain.push("|".to_owned()),
            _ if GENERIC_BUILTINS.contains(&piece) => plain.push(piece.to_lowercase()),
            _ => plain.push(piece.to_owned()),
        }
        previous = piece;
    }
    plain
}
