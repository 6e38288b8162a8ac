//! Finds keys and tokens in text, so that they never leave the file that holds them.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Digest;
use super::text::pattern;

/// Starts every mask. Masks are identifiers, so masked code still parses.
const MASK: &str = "WIKIC_MASKED_";

/// Key formats with a recognisable prefix, such as GitHub's `ghp_`.
const KNOWN_FORMATS: &[&str] = &[
    r"sk-[A-Za-z0-9_-]{20,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    r"gh[pousr]_[A-Za-z0-9]{30,}",
    r"github_pat_[A-Za-z0-9_]{30,}",
    r"glpat-[A-Za-z0-9_-]{20,}",
    r"xox[abeprs]-[A-Za-z0-9-]{16,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"AIza[A-Za-z0-9_-]{35}",
    r"(?:hf|npm|gsk|whsec)_[A-Za-z0-9]{30,}",
    r"wikic_[0-9a-f]{64}",
    r"lsv2_[a-z]{2}_[A-Za-z0-9_]{30,}",
    r"pypi-AgE[A-Za-z0-9_-]{40,}",
    r"SG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{20,}",
    r"eyJ[A-Za-z0-9_-]{10,}\.eyJ[A-Za-z0-9_-]{10,}\.[A-Za-z0-9_-]{16,}",
];

struct Rule {
    /// Its one capture group is a possible secret.
    pattern: Regex,
    /// Rules out false positives among the captures.
    is_secret: fn(&str) -> bool,
}

static RULES: LazyLock<[Rule; 4]> = LazyLock::new(|| {
    [
        // The body of a PEM or PGP private key.
        Rule {
            pattern: pattern(r"PRIVATE KEY(?: BLOCK)?-----((?:[A-Za-z0-9+/=\\\n ]){40,})"),
            is_secret: |_| true,
        },
        // A key in a known format, but not a name such as `sk-learn-pipeline-example`.
        Rule {
            pattern: pattern(&format!(r"(?-u:\b)({})", KNOWN_FORMATS.join("|"))),
            is_secret: |key| key.contains(|c: char| !c.is_ascii_lowercase() && c != '-'),
        },
        // The password in a URL.
        Rule {
            pattern: pattern(r"://[A-Za-z0-9._-]+:([A-Za-z0-9._~%+!-]{12,})@"),
            is_secret: looks_random,
        },
        // A value after a word such as `token` or `password`.
        Rule {
            pattern: pattern(
                r#"(?i-u:key|secret|token|password|passwd|bearer)["']?(?: is | ?[:=]{1,2} ?| )["']?([A-Za-z0-9+/_=-]{20,})"#,
            ),
            is_secret: looks_random,
        },
    ]
});

impl Rule {
    fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.pattern.replace_all(text, |captures: &Captures| {
            let whole = captures.get_match();
            match captures.get(1) {
                Some(secret) if (self.is_secret)(secret.as_str()) => {
                    let before = &text[whole.start()..secret.start()];
                    let after = &text[secret.end()..whole.end()];
                    format!("{before}{}{after}", mask_for(secret.as_str()))
                }
                _ => whole.as_str().to_owned(),
            }
        })
    }
}

/// `text` with each secret replaced by a mask. Line numbers stay as they were.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for rule in RULES.iter() {
        if let Cow::Owned(replaced) = rule.apply(&masked) {
            masked = Cow::Owned(replaced);
        }
    }
    masked
}

/// Whether `text` holds a mask, and so differs from its file.
pub fn is_masked(text: &str) -> bool {
    let starts_with_hash = |rest: &str| rest.bytes().take_while(u8::is_ascii_hexdigit).count() >= 4;
    text.split(MASK).skip(1).any(starts_with_hash)
}

/// The mask ends in 16 bits of the secret's hash: enough to notice that a key was rotated, and too
/// few to recover it.
fn mask_for(secret: &str) -> String {
    let hash = Digest::of(secret).short(4);
    let newlines = "\n".repeat(secret.matches('\n').count());
    format!("{MASK}{hash}{newlines}")
}

/// Random strings keep switching between digits, capitals and small letters; names seldom do.
fn looks_random(value: &str) -> bool {
    let mut digit_switches = 0;
    let mut case_switches = 0;
    for pair in value.as_bytes().windows(2) {
        if pair[0].is_ascii_digit() != pair[1].is_ascii_digit() {
            digit_switches += 1;
        }
        if pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase() {
            case_switches += 1;
        }
    }
    !value.contains(MASK)
        && digit_switches >= 2
        && (digit_switches + case_switches) * 5 >= value.len()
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
