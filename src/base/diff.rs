//! Differences between two texts. `similar` compiles all its algorithms anew for each type that it compares, and
//! several times for a `TextDiff`, so every comparison goes through `steps`.

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, Change, DiffOp, DiffableStr, capture_diff_slices, group_diff_ops};

/// A run of changed lines, with some unchanged ones around it.
pub struct Hunk<'a> {
    header: UnifiedHunkHeader,
    pub lines: Vec<Change<&'a str>>,
}

/// What turns `old` into `new`.
pub fn steps(algorithm: Algorithm, old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    capture_diff_slices(algorithm, old, new)
}

/// The steps between the lines of two texts. A line's ending is part of it.
pub fn of_lines(old: &str, new: &str) -> Vec<DiffOp> {
    steps(
        Algorithm::Myers,
        &old.tokenize_lines(),
        &new.tokenize_lines(),
    )
}

/// With `radius` unchanged lines on each side of a change.
pub fn hunks<'a>(old: &'a str, new: &'a str, radius: usize) -> Vec<Hunk<'a>> {
    let (old, new) = (old.tokenize_lines(), new.tokenize_lines());
    let mut hunks = Vec::new();
    for group in group_diff_ops(steps(Algorithm::Myers, &old, &new), radius) {
        let lines = group.iter().flat_map(|step| step.iter_changes(&old, &new));
        hunks.push(Hunk {
            header: UnifiedHunkHeader::new(&group),
            lines: lines.collect(),
        });
    }
    hunks
}

/// As `diff -u` prints it, without the names of the files.
pub fn unified(old: &str, new: &str, radius: usize) -> String {
    let mut text = String::new();
    for hunk in hunks(old, new, radius) {
        text += &format!("{}\n", hunk.header);
        for line in hunk.lines {
            text += &format!("{}{}", line.tag(), line.value());
            if !line.value().ends_with(['\r', '\n']) {
                text += "\n\\ No newline at end of file\n";
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use similar::TextDiff;

    use super::*;

    /// Short and long, since `similar` takes other paths from 100 and from 512 lines on.
    fn text() -> impl Strategy<Value = String> {
        let line = prop_oneof![0..4u32, 0..2_000u32].prop_map(|number| format!("{number}\n"));
        let lines = prop_oneof![
            prop::collection::vec(line.clone(), 0..20),
            prop::collection::vec(line, 90..700),
        ];
        (lines, "(end|\r|\r\n)?").prop_map(|(lines, end)| lines.concat() + &end)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::with_cases(48)
        })]

        /// Where a citation's evidence is found again rests on these steps.
        #[test]
        fn the_steps_are_those_of_a_text_diff(start in text(), old in text(), new in text()) {
            let (old, new) = (format!("{start}{old}"), format!("{start}{new}"));
            let expected = TextDiff::from_lines(old.as_str(), new.as_str());
            prop_assert_eq!(of_lines(&old, &new), expected.ops());
            let printed = expected.unified_diff().context_radius(2).to_string();
            prop_assert_eq!(unified(&old, &new, 2), printed);
        }
    }
}
