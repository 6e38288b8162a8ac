//! The English verbs of a question that are not to be searched as they stand.

use crate::base::words;

/// The past forms that a stemmer does not lead back to their verb, each with that verb. Code is named in the
/// present, and a question is often passive: "how is it built" is about `build`.
const IRREGULAR: &str = "
    begun:begin bought:buy bound:bind broke:break broken:break brought:bring built:build caught:catch chose:choose
    chosen:choose drawn:draw driven:drive fed:feed forbidden:forbid forgot:forget forgotten:forget found:find
    froze:freeze frozen:freeze grew:grow grown:grow held:hold hidden:hide kept:keep laid:lay lost:lose made:make
    overridden:override overwritten:overwrite paid:pay ran:run rebuilt:rebuild redrawn:redraw resent:resend
    rethrown:rethrow rewound:rewind rewritten:rewrite sent:send shown:show shrunk:shrink slept:sleep sold:sell
    spent:spend spun:spin stolen:steal swept:sweep threw:throw thrown:throw torn:tear undone:undo unwound:unwind
    woken:wake written:write wrote:write";

/// These say what the asker wants done, and not what it is about.
const REQUESTS: [&str; 7] = [
    "debug",
    "describe",
    "explain",
    "fix",
    "improve",
    "investigate",
    "refactor",
];

/// The types of a conventional commit that tell nothing of its subject, as `docs` and `test` do.
const COMMIT_TYPES: [&str; 7] = [
    "bugfix", "chore", "feat", "fix", "hotfix", "perf", "refactor",
];

/// `build` for `built`.
pub(super) fn present_of(word: &str) -> Option<&'static str> {
    let mut pairs = IRREGULAR.split_whitespace();
    pairs.find_map(|pair| pair.strip_prefix(word)?.strip_prefix(':'))
}

/// "Fix the retry logic" without its "fix". "Debug logging" and "fix command" stay whole, for there the word may
/// well be the subject.
pub(super) fn without_request(text: &str) -> &str {
    if let Some(subject) = without_commit_type(text) {
        return subject;
    }
    let Some((verb, rest)) = text.split_once(' ') else {
        return text;
    };
    let verb = verb.to_lowercase();
    let object: Vec<&str> = rest.split_whitespace().take(3).collect();
    let is_request = match object[..] {
        [_, _, _] if verb == "fix" => true,
        [first, _, ..] => REQUESTS.contains(&verb.as_str()) && words::is_stop_word(first),
        _ => false,
    };
    if is_request { rest } else { text }
}

/// `fix(pool): close idle sockets (#12)` from its scope to its number. `None` if it is not written so.
pub(super) fn without_commit_type(text: &str) -> Option<&str> {
    let (prefix, summary) = text.split_once(": ")?;
    let prefix = prefix.trim_end_matches('!');
    let (kind, subject) = match prefix.split_once('(') {
        Some((kind, scope)) if scope.ends_with(')') => (kind, &text[kind.len() + 1..]),
        _ => (prefix, summary),
    };
    if !COMMIT_TYPES.contains(&kind.to_lowercase().as_str()) {
        return None;
    }
    let is_issue_number = |word: &str| {
        let number = word.trim_matches(['(', ')']).strip_prefix('#');
        number.is_some_and(|number| number.parse::<u32>().is_ok())
    };
    match subject.trim_end().rsplit_once(' ') {
        Some((rest, last)) if is_issue_number(last) => Some(rest),
        _ => Some(subject),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_verb_that_asks_for_work_is_dropped() {
        let cases = [
            ("Fix the parser", "the parser"),
            ("fix case sensitive mentions", "case sensitive mentions"),
            ("explain how it retries", "how it retries"),
            ("explain query plan", "explain query plan"),
            ("fix command", "fix command"),
            ("feat!: idle sockets #7", "idle sockets"),
            ("Fix(pool): idle sockets (#12)", "pool): idle sockets"),
            ("docs: idle sockets", "docs: idle sockets"),
            ("close(pool): why #12", "close(pool): why #12"),
            ("how does fix work", "how does fix work"),
        ];
        for (text, expected) in cases {
            assert_eq!(without_request(text), expected);
        }
    }
}
