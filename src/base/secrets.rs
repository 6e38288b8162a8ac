//! Finds keys and tokens in text, so that they never leave the file that holds them.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Digest;

/// Starts every mask. Masks are identifiers, so masked code still parses.
const MASK: &str = "WIKIC_MASKED_";

/// Formats that their issuers made recognisable.
const ISSUED: &[&str] = &[
    r"sk-[A-Za-z0-9_-]{20,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    r"gh[pousr]_[A-Za-z0-9]{30,}",
    r"github_pat_[A-Za-z0-9_]{30,}",
    r"glpat-[A-Za-z0-9_-]{20,}",
    r"xox[abeprs]-[A-Za-z0-9-]{16,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"AIza[A-Za-z0-9_-]{35}",
    r"(?:hf|npm|gsk|whsec)_[A-Za-z0-9]{30,}",
    r"lsv2_[a-z]{2}_[A-Za-z0-9_]{30,}",
    r"pypi-AgE[A-Za-z0-9_-]{40,}",
    r"SG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{20,}",
    r"eyJ[A-Za-z0-9_-]{10,}\.eyJ[A-Za-z0-9_-]{10,}\.[A-Za-z0-9_-]{16,}",
];

/// Each pattern's one group is a possible secret; the function has the last word.
type Rule<Pattern> = (Pattern, fn(&str) -> bool);

static RULES: LazyLock<Vec<Rule<Regex>>> = LazyLock::new(|| {
    let named = r#"(?i-u:key|secret|token|password|passwd|bearer)["']?(?: is | ?[:=]{1,2} ?| )["']?([A-Za-z0-9+/_=-]{20,})"#;
    let rules: [Rule<String>; 4] = [
        (
            r"PRIVATE KEY(?: BLOCK)?-----((?:[A-Za-z0-9+/=\\\n ]){40,})".into(),
            |_| true,
        ),
        (format!(r"(?-u:\b)({})", ISSUED.join("|")), |key| {
            key.contains(|c: char| !c.is_ascii_lowercase() && c != '-')
        }),
        (
            r"://[A-Za-z0-9._-]+:([A-Za-z0-9._~%+!-]{12,})@".into(),
            looks_random,
        ),
        (named.into(), looks_random),
    ];
    rules
        .into_iter()
        .map(|(source, is_secret)| (super::text::pattern(&source), is_secret))
        .collect()
});

/// `text` with each secret replaced by a mask. Line numbers stay as they were.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for (pattern, is_secret) in RULES.iter() {
        let replaced = pattern.replace_all(&masked, |found: &Captures| {
            let whole = found.get_match();
            match found.get(1).filter(|secret| is_secret(secret.as_str())) {
                Some(secret) => {
                    let (before, after) = (
                        &masked[whole.start()..secret.start()],
                        &masked[secret.end()..whole.end()],
                    );
                    format!("{before}{}{after}", mask_for(secret.as_str()))
                }
                None => whole.as_str().to_owned(),
            }
        });
        if let Cow::Owned(replaced) = replaced {
            masked = Cow::Owned(replaced);
        }
    }
    masked
}

/// Whether `text` holds a mask, and so is not what its file says.
pub fn is_masked(text: &str) -> bool {
    let is_tag = |rest: &str| rest.bytes().take_while(u8::is_ascii_hexdigit).count() >= 4;
    text.split(MASK).skip(1).any(is_tag)
}

/// Sixteen bits of hash show that a key was replaced, and tell nothing of a random one.
fn mask_for(secret: &str) -> String {
    format!(
        "{MASK}{}{}",
        Digest::of(secret).short(4),
        "\n".repeat(secret.matches('\n').count())
    )
}

/// Random strings keep switching between digits, capitals and small letters; names seldom do.
fn looks_random(value: &str) -> bool {
    let bytes = value.as_bytes();
    let digit_edges = bytes
        .windows(2)
        .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit())
        .count();
    let humps = bytes
        .windows(2)
        .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
        .count();
    !value.contains(MASK) && digit_edges >= 2 && (digit_edges + humps) * 5 >= bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_masked_and_lines_stay() {
        let issued = format!("sk-{}", "Ab1".repeat(10));
        let pem = format!(
            "-----BEGIN {0}-----\n{1}\n{1}\n-----END {0}-----",
            "PRIVATE KEY",
            "QUJD".repeat(16)
        );
        let text = format!(
            "a = \"{issued}\"\n{pem}\napi_key: {0}\npostgres://app:{0}@db",
            "x9Y2".repeat(6)
        );
        let masked = mask(&text);
        assert!(
            is_masked(&masked)
                && !["Ab1", "QUJD", "x9Y2"]
                    .iter()
                    .any(|part| masked.contains(part)),
            "{masked}"
        );
        assert_eq!(masked.lines().count(), text.lines().count());
        assert_eq!(mask(&masked), masked);
    }

    #[test]
    fn names_are_not_secrets() {
        let code = "token = create_sha256_access_token_for_user()\ntask-runner-with-a-very-long-name\nkey = Base64UrlEncodedStringValue";
        assert_eq!(mask(code), code);
    }
}
