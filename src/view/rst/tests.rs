use super::convert;
use crate::base::RelPath;

fn markdown(text: &str) -> String {
    let locate = |name: &str| (name == "intro").then(|| RelPath::root().child("docs/intro.rst"));
    convert(text, &locate)
}

#[test]
fn blocks_keep_their_lines() {
    let cases = [
        ("===\nTop\n===\n\nPart\n----\n", "\n# Top\n\n\n## Part\n\n"),
        ("Run::\n\n    make\n\nDone.", "Run:\n```\nmake\n```\nDone."),
        (
            ".. code-block:: yaml\n   :caption: A\n\n   a: 1\n",
            "\n\n```yaml\na: 1\n```",
        ),
        (
            ".. note::\n\n   Mind it.\n\nNext.",
            "> [!note]\n> \n> Mind it.\n\nNext.",
        ),
        (".. tip:: One\n   two.\n", "> [!tip]\n> One two.\n"),
        ("#. One\n   more\n#. Two", "1. One\n   more\n1. Two"),
        ("| One\n| Two", "One  \nTwo  "),
        (".. code:: a`b\n\n   x\n", "\n```a\nx\n```"),
        (".. math:: $$<i>", "`$$<i>`"),
        (
            ".. include:: intro\n   :start-after: x",
            "A part of [intro](</docs/intro.rst>).\n",
        ),
        (":Author: Ana", "- **Author:** Ana"),
        ("A\n  One.\nB\n  Two.", "#### A\n> One.\n#### B\n> Two."),
        (".. unseen\n   too\n\nSeen.", "\n\n\nSeen."),
        (
            ".. toctree::\n   :hidden:\n\n   intro\n   gone",
            "\n\n\n- [intro](</docs/intro.rst>)\n- gone",
        ),
        ("== ==\na  b\n== ==", "    == ==\n    a  b\n    == =="),
    ];
    for (text, expected) in cases {
        assert_eq!(markdown(text), expected, "{text}");
    }
}

#[test]
fn roles_and_links_are_drawn_and_other_signs_stay_text() {
    let cases = [
        (":class:`~a.B` and ``x_y``", "`B` and ``x_y``"),
        (r"`B`\s", "`B`s"),
        (":doc:`Start <intro>`", "[Start](</docs/intro.rst>)"),
        ("`A b <https://a.org/c_d>`_", "[A b](<https://a.org/c_d>)"),
        (
            "See Oven_.\n\n.. _oven: https://a.org",
            "See [Oven](<https://a.org>).\n\n",
        ),
        ("<b> [[x]] $1 a_", r"\<b\> \[\[x\]\] \$1 a\_"),
    ];
    for (text, expected) in cases {
        assert_eq!(markdown(text), expected, "{text}");
    }
}

#[test]
fn a_long_address_is_not_copied_without_end() {
    let text = format!(
        "{}\n\n.. _a: https://{}",
        "a_ ".repeat(2_000),
        "x".repeat(9_000)
    );
    let converted = markdown(&text);
    assert!(converted.starts_with("[a](<https://x") && converted.len() < 6 * text.len());
}

#[test]
fn any_mix_of_lines_gives_as_many() {
    let pieces = [
        "",
        "é",
        " é",
        "::",
        "a::",
        "..",
        ".. note::",
        ".. tip:: - a",
        ".. [1] a",
        ".. code::",
        "  :x: y",
        "-",
        "• a",
        "====",
        "== ==",
        "`a",
        "b`_",
        ">>> a",
        "\ta",
    ];
    for number in 0..pieces.len().pow(3) {
        let piece = |place: u32| pieces[number / pieces.len().pow(place) % pieces.len()];
        let text = [piece(0), piece(1), piece(2)].join("\n");
        assert_eq!(markdown(&text).split('\n').count(), 3, "{text}");
    }
    assert!(markdown(&"- ".repeat(10_000)).contains("- -"));
}
