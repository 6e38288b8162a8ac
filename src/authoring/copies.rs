//! Copying a stale statement to another page must not clear its mark.

use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::evidence::{Citation, Target};

/// The stale citation of `target` by a statement with these `words`, on any page but `page`.
/// The copy takes it over, record and all.
pub fn stale_original(
    wiki: &Wiki,
    page: &RelPath,
    words: &str,
    target: &Target,
) -> Option<Citation> {
    for file in wiki.pages_recording(words) {
        if file.path == *page {
            continue;
        }
        for checked in wiki.check(file).iter() {
            if file.page.statements[checked.statement].words != words {
                continue;
            }
            for check in &checked.citations {
                let cites_target =
                    check.citation.target == *target || check.now.as_ref() == Some(target);
                if cites_target && check.status.is_stale() {
                    return Some(check.citation.clone());
                }
            }
        }
    }
    None
}
