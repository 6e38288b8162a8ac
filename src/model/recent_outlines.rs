//! The outlines of the files that an agent is editing. Its hooks need each version several times, in several processes.

use super::Memo;
use crate::base::{Digest, RelPath};
use crate::code::{Language, Outline};

/// At most this many files are kept.
const SLOTS: u8 = 64;

/// One of each is kept for a file.
#[derive(Clone, Copy, Debug)]
pub enum Age {
    Committed,
    Edited,
}

/// The outline of `text`, a version of the file at `path` whose secrets are masked.
pub fn of(memo: &dyn Memo, path: &RelPath, language: Language, text: &str) -> Outline {
    load(memo, path, key(language, text)).unwrap_or_else(|| language.outline(text))
}

/// The same, and keeps it.
pub fn keep(memo: &dyn Memo, path: &RelPath, language: Language, text: &str, age: Age) -> Outline {
    let key = key(language, text);
    load(memo, path, key).unwrap_or_else(|| {
        let outline = language.outline(text);
        memo.save(&name(path, age), key, &outline);
        outline
    })
}

fn load(memo: &dyn Memo, path: &RelPath, key: Digest) -> Option<Outline> {
    let mut ages = [Age::Edited, Age::Committed].into_iter();
    ages.find_map(|age| memo.load(&name(path, age), key))
}

fn key(language: Language, text: &str) -> Digest {
    Digest::of_parts([&[language as u8][..], text.as_bytes()])
}

fn name(path: &RelPath, age: Age) -> String {
    format!("outline-{age:?}-{}", Digest::of(path.as_str()).0[0] % SLOTS)
}
