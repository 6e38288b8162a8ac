//! The stamp of a refresh: a key for each citation that it shows. So its id tells exactly which
//! changes its writer saw, and can clear the marks of no others.
//!
//! The keys of the task's own page come first. Those of each other page follow a hyphen and a key
//! of that page's path. A long stamp is kept in the cache, and the id has only its hash.

use std::collections::BTreeMap;

use super::Open;
use crate::base::{Digest, RelPath};
use crate::evidence::{Check, digest_of_docs};
use crate::model::Project;

const KEY_LENGTH: usize = 4;
/// A stamp that is no longer than this stands in the id as it is.
const MAX_LENGTH_IN_ID: usize = 16;
/// Starts the hash of a stamp. No key has this letter.
const HASH_MARK: char = 'r';
const HASH_LENGTH: usize = 10;

pub fn of(project: &Project, own_page: &RelPath, statements: &[Open]) -> String {
    joined(own_page, statements, |check| key(project, check))
}

/// What a finished task comes back for. That is its evidence, and not each edit of some doc.
pub fn inputs(own_page: &RelPath, statements: &[Open]) -> Digest {
    Digest::of(joined(own_page, statements, evidence_key))
}

/// What stands for `stamp`, or a digest's list of statements, in an id. Where the cache keeps nothing, that is all of it.
pub fn shortened(project: &Project, stamp: &str) -> String {
    if stamp.len() <= MAX_LENGTH_IN_ID {
        return stamp.to_owned();
    }
    let hash = Digest::of(stamp).short(HASH_LENGTH);
    let short = format!("{HASH_MARK}{hash}");
    project
        .memo
        .save(&memo_name(&short), Digest::of(&short), &stamp);
    if expanded(project, &short).is_some() {
        short
    } else {
        stamp.to_owned()
    }
}

/// Undoes [`shortened`]. `None` if the cache does not have the stamp.
pub fn expanded(project: &Project, in_id: &str) -> Option<String> {
    if !in_id.starts_with(HASH_MARK) {
        return Some(in_id.to_owned());
    }
    project.memo.load(&memo_name(in_id), Digest::of(in_id))
}

/// Hashed, since an id is typed and this names a file.
fn memo_name(short: &str) -> String {
    format!("stamp-{}", Digest::of(short).short(HASH_LENGTH))
}

fn joined(own_page: &RelPath, statements: &[Open], key: impl Fn(&Check) -> String) -> String {
    let mut keys_by_page: BTreeMap<&RelPath, String> = BTreeMap::new();
    for statement in statements {
        let keys = keys_by_page.entry(&statement.file.path).or_default();
        keys.extend(statement.checks().map(&key));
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
pub fn covers(project: &Project, keys: &str, check: &Check) -> bool {
    let wanted = key(project, check);
    let mut keys = keys.as_bytes().chunks(KEY_LENGTH);
    keys.any(|key| key == wanted.as_bytes())
}

/// A passage that may have moved is shown at its new place, which any doc can change.
fn key(project: &Project, check: &Check) -> String {
    let key = evidence_key(check);
    if !check.may_have_moved(project) {
        return key;
    }
    Digest::of_parts([Digest::of(key), digest_of_docs(project)]).short(KEY_LENGTH)
}

fn evidence_key(check: &Check) -> String {
    Digest::of_parts([check.label.as_bytes(), check.digest.as_ref()]).short(KEY_LENGTH)
}

fn page_key(page: &RelPath) -> String {
    Digest::of(page.as_str()).short(KEY_LENGTH)
}
