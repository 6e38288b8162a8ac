//! The names that sync tools give the second version of a file which two machines changed at once.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::RelPath;
use crate::base::text::pattern;

/// What stands between the original's stem and its extension.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    // Dropbox, in its languages; Nextcloud, Obsidian Sync, Seafile and pCloud.
    let words = "conflicted copy|case conflict|selective sync conflict|SFConflict|Konfliktkopie|\
        in Konflikt stehende Kopie|copie en conflit|copia en conflicto|copia in conflitto|cópia em conflito|\
        conflicterende kopie|конфликтующая копия|競合コピー|冲突副本|衝突複本|충돌된 사본";
    let alternatives = [
        format!(r" ?[(（][^()（）]*(?:{words})[^()（）]*[)）]"),
        r" \((?:conflicted|conflict [0-9]{4}-[0-9]{2}-[0-9]{2}[^()]*)\)".to_owned(),
        // Syncthing, ownCloud and Google Drive.
        r"\.sync-conflict-[0-9]{8}-[0-9]{6}(?:-[A-Z0-9]+)?".to_owned(),
        r"_conflict-[0-9]{8}-[0-9]{6}".to_owned(),
        r" ?\[conflict(?:ed)?(?: [0-9]+)?\]".to_owned(),
    ];
    pattern(&format!(
        r"(?i)(?:{})(?: \([0-9]+\))?$",
        alternatives.join("|")
    ))
});

/// The file that `path` is a conflicted copy of. It need not exist.
pub fn original(path: &RelPath) -> Option<RelPath> {
    let stem = path.stem();
    // Most names are ruled out here, before the pattern is even compiled.
    if !stem.ends_with([')', '）', ']']) && !stem.contains("conflict-") {
        return None;
    }
    let start = MARK.find(stem)?.start();
    let name = format!("{}{}", &stem[..start], &path.name()[stem.len()..]);
    (start > 0).then(|| path.folder().child(&name))
}

/// A name for a copy of `path`, which `tag` sets apart from other copies.
pub fn beside(path: &RelPath, tag: &str) -> RelPath {
    let stem = path.stem();
    let extension = &path.name()[stem.len()..];
    let name = format!("{stem} (conflicted copy {tag}){extension}");
    path.folder().child(&name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tools_name_leads_to_the_original_and_no_other_name_does() {
        let original_of = |name: &str| original(&RelPath::root().child("w").child(name));
        let page = RelPath::parse("w/plan v1.2.md").unwrap();
        for mark in [
            " (Ana's conflicted copy 2026-05-01)",
            " (Ana's conflicted copy 2026-05-01) (1)",
            " (conflicted copy 2026-05-01 101500)",
            " (Conflicted copy iPhone 202605011015)",
            " (In Konflikt stehende Kopie von Ana 2026-05-01)",
            " (Ana の競合コピー 2026-05-01)",
            " (SFConflict ana 2026-05-01-10-15-00)",
            ".sync-conflict-20260501-101500-ABCD123",
            "_conflict-20260501-101500",
            "[Conflict]",
        ] {
            assert_eq!(
                original_of(&format!("plan v1.2{mark}.md")),
                Some(page.clone())
            );
        }
        assert_eq!(original(&beside(&page, "1a2b")), Some(page));
        for name in [
            "conflict-resolution.md",
            "Sudan (conflict).md",
            "conflicted copy.md",
            "plan (1).md",
        ] {
            assert_eq!(original_of(name), None, "{name}");
        }
    }
}
