//! The evidence of `path#key.subkey`: the value of that entry of a YAML, TOML or JSON file.

use std::ops::Range;

use anyhow::{Result, bail};

use super::extract::{Evidence, Subject, hash};
use super::version::FileVersion;
use crate::base::RelPath;
use crate::base::text::{list, nearest};
use crate::manifest::keys::Keys;

impl FileVersion {
    fn valid_keys(&self) -> Option<&Keys> {
        self.keys()?.as_ref().ok()
    }

    /// A key that stands in several documents of the file covers them all.
    pub fn key_evidence(&self, key: &str) -> Option<Evidence> {
        let keys = self.valid_keys()?;
        let entries = keys.find(key);
        let span = entries.first()?.span.start..entries.last()?.span.end;
        let digests = entries.iter().map(|entry| keys.digest(entry));
        Some(Evidence {
            subject: Subject::Entry,
            ..Evidence::new(hash(digests), self.lines_of(&span))
        })
    }

    pub fn key_spans(&self, key: &str) -> Vec<Range<usize>> {
        let entries = self.valid_keys().map(|keys| keys.find(key));
        let entries = entries.unwrap_or_default().into_iter();
        entries.map(|entry| entry.span.clone()).collect()
    }

    /// The lines of the entry, after those of the values that it takes in through aliases.
    pub fn key_text(&self, key: &str) -> String {
        let Some(keys) = self.valid_keys() else {
            return String::new();
        };
        let mut spans = Vec::new();
        for entry in keys.find(key) {
            spans.extend(keys.aliased_spans(entry));
            spans.push(entry.span.clone());
        }
        let mut places: Vec<_> = spans.iter().map(|span| self.lines_of(span)).collect();
        places.sort();
        places.dedup_by(|later, earlier| later.last <= earlier.last);
        let texts = places.into_iter().map(|lines| self.abridged_text(lines));
        texts.collect()
    }

    /// The whole dotted key for what a writer typed, which may be only its end.
    pub fn qualify_key(&self, path: &RelPath, typed: &str) -> Result<String> {
        let keys = match self.keys() {
            Some(Ok(keys)) => keys,
            Some(Err(problem)) => bail!(
                "{path} does not parse ({problem}), so its keys cannot be cited: cite it as {path} \
                 \"some of its words\""
            ),
            None => bail!("{path} has no keys: cite it as {path} \"some of its words\""),
        };
        let key = dotted(typed);
        for spelling in [typed, key.as_str()] {
            if !keys.find(spelling).is_empty() {
                return Ok(spelling.to_owned());
            }
        }
        let all: Vec<String> = keys.all().into_iter().map(|(key, _)| key).collect();
        let suffix = format!(".{key}");
        let mut ending: Vec<&String> = all.iter().filter(|key| key.ends_with(&suffix)).collect();
        ending.sort();
        ending.dedup();
        match ending[..] {
            [only] => return Ok(only.clone()),
            [] => {}
            _ => bail!(
                "`{typed}` could be several entries of {path}: name one of {}",
                list(ending, 6)
            ),
        }
        let mut choices = nearest(&key, all.iter().map(String::as_str), 3);
        if choices.is_empty() {
            choices = all.iter().map(String::as_str).collect();
        }
        if choices.is_empty() {
            bail!("{path} has no keys: cite the file as a whole");
        }
        let targets = choices.iter().map(|key| format!("{path}#{key}"));
        bail!("{path} has no key `{typed}`. It has {}", list(targets, 5))
    }
}

/// Other tools write `steps[0]`, `$.steps`, `[tool.ruff]` or `exports["./x"]`.
fn dotted(typed: &str) -> String {
    let key = typed.replace('[', ".").replace([']', '"', '\''], "");
    let key = key.strip_prefix("$.").unwrap_or(&key);
    key.strip_prefix('.').unwrap_or(key).to_owned()
}
