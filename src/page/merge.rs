//! Joins two versions of a page, and loses the words of neither.

use similar::{DiffOp, MergeResolution, TextMerge};

use super::{Frontmatter, Page, frontmatter};
use crate::base::diff;

/// What becomes of a passage that both sides changed, each in its own way.
#[derive(Clone, Copy, PartialEq)]
pub enum OnConflict {
    /// Both versions stand between git's markers.
    Mark,
    /// One follows the other, as suits a list that nobody has to settle.
    KeepBoth,
}

#[derive(Default)]
pub struct Merged {
    pub text: String,
    /// How many passages stand between markers.
    pub conflicts: usize,
}

/// What each side changed since `base`, which is `None` if both created the page. Additions in one place are no
/// conflict. `None` if both changed one line of the frontmatter, where no marker can stand.
pub fn three_way(
    base: Option<&str>,
    ours: &str,
    theirs: &str,
    on_conflict: OnConflict,
) -> Option<Merged> {
    let (our_head, our_body) = split(ours);
    let (their_head, their_body) = split(theirs);
    let (base_head, base_body) = match base {
        Some(base) => split(base),
        None => (
            common_lines(&our_head, &their_head),
            assumed_base(&our_body, &their_body),
        ),
    };
    let head = TextMerge::from_lines(base_head.as_str(), our_head.as_str(), their_head.as_str());
    let head_text = head.to_string();
    if head.is_conflicted() || Frontmatter::parse(&head_text).error.is_some() {
        // Frontmatter that was broken before is no fault of the merge.
        if head_text != our_head && head_text != their_head {
            return None;
        }
    }
    let mut merged = merge_lines(&base_body, &our_body, &their_body, on_conflict);
    merged.text.insert_str(0, &head_text);
    Some(merged)
}

/// `page` with the lines that only `other` has, and with the frontmatter's values that `other` gives.
pub fn union(page: &str, other: &str) -> String {
    let (mut head, body) = split(page);
    let (other_head, other_body) = split(other);
    for (key, entry) in frontmatter::entries(&other_head) {
        head = frontmatter::with_entry(&head, &key, &entry);
    }
    let base = common_lines(&body, &other_body);
    head + &merge_lines(&base, &body, &other_body, OnConflict::KeepBoth).text
}

/// Two versions of a passage between git's markers. Without the blank lines, `=======` would make a heading.
pub fn marked(ours: &str, theirs: &str) -> String {
    format!(
        "<<<<<<< one side\n\n{}\n\n=======\n\n{}\n\n>>>>>>> the other side\n\n",
        ours.trim_matches('\n'),
        theirs.trim_matches('\n')
    )
}

/// The frontmatter and the body, which ends with a line break unless it is empty.
fn split(text: &str) -> (String, String) {
    let (head, body) = text.split_at(Frontmatter::parse(text).span.end);
    let mut body = body.to_owned();
    if !body.is_empty() && !body.ends_with('\n') {
        body.push('\n');
    }
    (head.to_owned(), body)
}

fn merge_lines(base: &str, ours: &str, theirs: &str, on_conflict: OnConflict) -> Merged {
    let merge = TextMerge::from_lines(base, ours, theirs);
    let mut merged = Merged::default();
    for region in merge.regions() {
        let our_lines = region.ours_range().filter_map(|at| merge.ours_line(at));
        let their_lines = region.theirs_range().filter_map(|at| merge.theirs_line(at));
        let (ours, theirs): (String, String) = (our_lines.collect(), their_lines.collect());
        let is_addition = region.base_range().is_empty();
        match region.resolution() {
            MergeResolution::Theirs => merged.text += &theirs,
            MergeResolution::Conflict if is_addition || on_conflict == OnConflict::KeepBoth => {
                merged.text += &one_after_the_other(&ours, &theirs);
            }
            MergeResolution::Conflict => {
                if !merged.text.is_empty() && !merged.text.ends_with("\n\n") {
                    merged.text.push('\n');
                }
                merged.text += &marked(&ours, &theirs);
                merged.conflicts += 1;
            }
            _ => merged.text += &ours,
        }
    }
    merged
}

/// A heading that both start with is kept once, and two paragraphs do not run together.
fn one_after_the_other(first: &str, second: &str) -> String {
    let second = &second[common_headings(first, second).len()..];
    let last_line = first.lines().last().unwrap_or_default();
    let next_line = second.lines().next().unwrap_or_default();
    let continues = ["- ", "* ", "|", "[^"]
        .iter()
        .any(|start| last_line.starts_with(start) && next_line.starts_with(start));
    if continues || last_line.is_empty() || next_line.is_empty() {
        format!("{first}{second}")
    } else {
        format!("{first}\n{second}")
    }
}

/// What two new pages would have had in common before anyone wrote: their first headings, and the compiled block.
fn assumed_base(ours: &str, theirs: &str) -> String {
    let mut base = common_headings(ours, theirs).to_owned();
    let block_of = |text: &str| Page::parse(text.to_owned()).block;
    if let (Some(block), Some(_)) = (block_of(ours), block_of(theirs)) {
        base += &ours[block.span];
    }
    base
}

/// The headings and blank lines that both texts start with.
fn common_headings<'a>(first: &'a str, second: &str) -> &'a str {
    let pairs = first
        .split_inclusive('\n')
        .zip(second.split_inclusive('\n'));
    let length: usize = pairs
        .take_while(|(a, b)| a == b && (a.starts_with('#') || a.trim().is_empty()))
        .map(|(line, _)| line.len())
        .sum();
    &first[..length]
}

fn common_lines(first: &str, second: &str) -> String {
    let lines: Vec<&str> = first.split_inclusive('\n').collect();
    let mut common = String::new();
    for step in diff::of_lines(first, second) {
        if let DiffOp::Equal { .. } = step {
            common.extend(lines.get(step.old_range()).into_iter().flatten().copied());
        }
    }
    common
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn merged(base: Option<&str>, ours: &str, theirs: &str) -> Merged {
        three_way(base, ours, theirs, OnConflict::Mark).unwrap()
    }

    #[test]
    fn additions_in_one_place_follow_each_other() {
        let base = "# T\n\n- a[^1]\n\n[^1]: x\n";
        let ours = "# T\n\n- a[^1]\n- b[^2]\n\n[^1]: x\n[^2]: y\n";
        let theirs = "# T\n\n- a[^1]\n- c[^3]\n\n[^1]: x\n[^3]: z\n";
        assert_eq!(
            merged(Some(base), ours, theirs).text,
            "# T\n\n- a[^1]\n- b[^2]\n- c[^3]\n\n[^1]: x\n[^2]: y\n[^3]: z\n"
        );
        assert_eq!(
            merged(Some("A.\n"), "A.\n\n## N\n\nB.\n", "A.\n\n## N\n\nC.").text,
            "A.\n\n## N\n\nB.\n\nC.\n"
        );
    }

    #[test]
    fn two_new_pages_share_their_frontmatter_and_title() {
        let page = |body: &str| format!("---\ntype: note\n---\n\n# T\n\n{body}");
        let both = merged(None, &page("A.\n\nB.\n"), &page("C.\n\nD.\n"));
        assert_eq!(both.text, page("A.\n\nB.\n\nC.\n\nD.\n"));
        let typed = |name: &str| format!("---\ntype: {name}\n---\nA.\n");
        assert!(three_way(None, &typed("a"), &typed("b"), OnConflict::Mark).is_none());
    }

    #[test]
    fn two_edits_of_one_line_are_marked_and_make_no_heading() {
        let both = merged(Some("A.\nMay.\n"), "A.\nJune.\n", "A.\nJuly.\n");
        assert_eq!(both.conflicts, 1);
        assert!(both.text.contains("June.") && both.text.contains("July."));
        assert!(Page::parse(both.text).sections.is_empty());
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 256, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_line_that_a_side_added_is_lost(
            edits in prop::collection::vec((any::<bool>(), 0..8_usize, 0..3_usize, 0..3_usize), 0..8),
            has_base in any::<bool>(),
        ) {
            let base = ["# T", "", "One.", "", "- two", "- three", "", "Four."].map(String::from);
            let mut sides = [base.to_vec(), base.to_vec()];
            for (number, (side, at, removed, form)) in edits.into_iter().enumerate() {
                let lines = &mut sides[usize::from(side)];
                let range = at.min(lines.len())..(at + removed).min(lines.len());
                lines.splice(range, [format!("{}new{number}", ["", "- ", "## "][form])]);
            }
            let [ours, theirs] = sides.each_ref().map(|lines| lines.join("\n"));
            let base = has_base.then(|| base.join("\n"));
            for text in [merged(base.as_deref(), &ours, &theirs).text, union(&ours, &theirs)] {
                for added in sides.iter().flatten().filter(|line| line.contains("new")) {
                    prop_assert!(text.lines().any(|line| line == added), "{} in {}", added, text);
                }
            }
        }
    }
}
