//! The stamp of a refresh: a key for each citation that it shows. So its id tells exactly which
//! changes its writer saw, and can clear the marks of no others.
//!
//! The keys of the task's own page come first. Those of each other page follow a hyphen and a key
//! of that page's path.

use std::collections::BTreeMap;

use super::Open;
use crate::base::{Digest, RelPath};
use crate::evidence::Check;

const KEY_LENGTH: usize = 4;

pub fn of(own_page: &RelPath, statements: &[Open]) -> String {
    let mut keys_by_page: BTreeMap<&RelPath, String> = BTreeMap::new();
    for statement in statements {
        let keys = keys_by_page.entry(&statement.file.path).or_default();
        keys.extend(statement.checks().map(key));
    }
    let mut stamp = keys_by_page.remove(own_page).unwrap_or_default();
    for (page, keys) in keys_by_page {
        stamp += &format!("-{}{keys}", page_key(page));
    }
    stamp
}

/// The part of a stamp that is about `page`; empty if it shows nothing there.
pub fn keys_for_page<'s>(stamp: &'s str, own_page: &RelPath, page: &RelPath) -> &'s str {
    let (own_keys, others) = stamp.split_once('-').unwrap_or((stamp, ""));
    if page == own_page {
        return own_keys;
    }
    let wanted = page_key(page);
    let mut parts = others.split('-');
    parts
        .find_map(|part| part.strip_prefix(&wanted))
        .unwrap_or_default()
}

/// Whether a page's `keys` have that of this citation, with its evidence as it is now.
pub fn covers(keys: &str, check: &Check) -> bool {
    let wanted = key(check);
    let mut keys = keys.as_bytes().chunks(KEY_LENGTH);
    keys.any(|key| key == wanted.as_bytes())
}

fn key(check: &Check) -> String {
    Digest::of_parts([check.label.as_bytes(), check.digest.as_ref()]).short(KEY_LENGTH)
}

fn page_key(page: &RelPath) -> String {
    Digest::of(page.as_str()).short(KEY_LENGTH)
}
