//! Seeded property tests of our own parsers. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make them a fuzzer.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::analysis::Wiki;
use crate::authoring::{self, Saving, shown};
use crate::base::{RelPath, encoding};
use crate::code::{Language, Structure};
use crate::compile::block;
use crate::evidence::{Citation, Part, Record, Target};
use crate::model::{Layout, PageFile, Project};
use crate::page::{Frontmatter, LinkStyle, Page, frontmatter, html, markup};
use crate::retrieval::Filter;
use crate::{document, llm, source};

const PIECES: &[&str] = &[
    "\n",
    "\n\n",
    " ",
    "word",
    "É缓",
    "🦀",
    ". ",
    "A",
    "# ",
    "## ",
    "- ",
    "> ",
    "| ",
    "|---|",
    "---\n",
    "```",
    "`",
    "[",
    "]",
    "(",
    ")",
    "[[",
    "]]",
    "[^1]",
    "\n[^1]: ",
    "a.py#f",
    "#L1-L2",
    "\"",
    "\\",
    "%%",
    "!",
    ":",
    ": ",
    ">=",
    "=",
    "#",
    "<!-- wikic:compiled -->\n",
    "\n<!-- wikic:end -->\n",
    "<!-- wikic:1 a.b.p1234é -->",
    "<!--",
    "-->",
    "<b>",
    "{",
    "}",
    "\"score\"",
    "</think>",
    "00:01.000 --> 00:02.000\n",
    "<v A>",
    "WEBVTT\n",
    ",",
    ";",
    "\t",
    "user",
    "git:",
    "../",
    "def f(a):\n    ",
    "fn f() ",
    "class A ",
    "/* ",
    "*/",
    "// ",
    "'",
    "#if X\n",
    "@a ",
    "x! {",
    "import ",
    "$",
    "*",
    "&",
];

fn soup() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..40).prop_map(|pieces| pieces.concat())
}

fn config() -> ProptestConfig {
    let usual = ProptestConfig::default();
    let rng_seed = if usual.rng_seed == RngSeed::Random {
        RngSeed::Fixed(1)
    } else {
        usual.rng_seed
    };
    ProptestConfig {
        rng_seed,
        cases: usual.cases.max(2_000),
        failure_persistence: None,
        ..usual
    }
}

fn path(text: &str) -> RelPath {
    RelPath::parse(text).unwrap()
}

fn empty_wiki() -> Wiki {
    let (layout, nowhere) = (
        Layout {
            wiki: path("wiki"),
            document_folders: vec![path("raw")],
            settings: Default::default(),
        },
        std::env::temp_dir().join("wikic-nowhere"),
    );
    Wiki::new(Project::new(
        layout,
        std::sync::Arc::new(source::DiskTexts(nowhere.clone())),
        std::sync::Arc::new(source::Git::new(&nowhere)),
    ))
}

#[test]
fn a_stale_statement_that_stands_twice_is_saved_as_it_is() {
    let text =
        "A.[^x]\n\nA.[^x]\n\n[^x]: [a.py#f](../a.py) <!-- wikic:1 163c7de4.8ae94231a842 -->\n";
    let (wiki, file) = (
        empty_wiki(),
        PageFile::unsaved(&path("wiki/a.md"), text.into()),
    );
    let saving = Saving {
        wiki: &wiki,
        old: &file,
        was_shown: &|_, _| false,
        confirmed: &[],
        today: "",
    };
    assert_eq!(saving.save(file.page.clone()).unwrap().page.text, text);
}

#[test]
fn a_reply_gives_its_json_after_much_code() {
    let reply = "if a { b } ".repeat(300) + "{ \"mark\": 4}";
    assert_eq!(
        llm::reply::json::<serde_json::Value>(&reply).unwrap()["mark"],
        4
    );
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn pages_are_read_and_saved_to_the_same_bytes(text in soup()) {
        let (wiki, file) = (empty_wiki(), PageFile::unsaved(&path("wiki/a.md"), text.clone()));
        let saved = Saving { wiki: &wiki, old: &file, was_shown: &|_, _| false, confirmed: &[], today: "" }.save(file.page.clone());
        prop_assert_eq!(saved.unwrap().page.text, text.clone());
        let bytes = format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
        prop_assert_eq!(encoding::encode_like(&bytes, &encoding::decode(&bytes).unwrap()), bytes);
        for span in file.page.sections.iter().map(|it| it.span.clone()).chain([file.page.body()]) {
            let _ = (authoring::cleaned(&shown::pieces(&wiki, &file, span.clone()).join("\n")), authoring::splice::insert(&file.page, span, &text));
        }
        prop_assert!(block::replaced(&file.page, "- Name: `a`\n", block::is_fact).contains("- Name: `a`\n"));
        prop_assert!(!html::render(&text, Some(0..text.len() / 2), |_, _| String::new()).contains("<b>"));
    }

    #[test]
    fn citations_are_read_back_as_they_were_saved(text in soup(), name in "[a-zé][a-z é()_\\[\\]-]{0,8}[a-z]\\.py") {
        let _ = Citation::read(&text).saved(&path("wiki/a.md"));
        let quote = Some(crate::base::text::one_line(&text)).filter(|it| !it.is_empty());
        let citation = Citation { target: Target::Source { path: path(&name), part: Part::Symbol("A.b_c".into()), quote }, remark: None, aside: None, record: Some(Record::of_words(&text)) };
        let page = Page::parse(format!("A.[^1]\n\n[^1]: {}\n", citation.saved(&path("wiki/a.md"))));
        prop_assert_eq!(Citation::read(&page.footnotes[0].content), citation);
    }

    #[test]
    fn links_and_titles_hold_any_text(title in soup(), name in "[ -.0-\\[\\]-~é]{1,12}") {
        let (from, target) = (path("wiki/index.md"), path("wiki").child(&format!("a{name}.md")));
        let page = Page::parse(format!("- {} - {}\n", markup::link(LinkStyle::Markdown, &path("wiki"), &from, &target, &title), markup::escape(&title)));
        prop_assert_eq!(page.links.iter().map(|it| from.folder().child(&it.target)).collect::<Vec<_>>(), [target]);
        let title = crate::base::text::one_line(&title);
        prop_assert_eq!(Frontmatter::parse(&frontmatter::with_text("", "title", &title)).text("title").unwrap_or_default(), title);
    }

    #[test]
    fn filters_are_read_or_refused(text in soup(), value in soup()) {
        let file = PageFile::unsaved(&path("a.md"), frontmatter::with_text("", "word", &value));
        let outcome = Filter::parse(&text).map(|filter| filter.accepts(&file));
        prop_assert!(outcome.is_ok() || !text.trim().is_empty());
    }

    #[test]
    fn subtitles_and_tables_are_covered_by_their_parts(text in soup(), name in prop::sample::select(&["a.vtt", "a.srt", "a.csv", "a.md"][..])) {
        if let Ok(document) = document::convert(&path(name), text.as_bytes()) {
            prop_assert_eq!(document.parts.iter().map(|it| it.count() as usize).sum::<usize>(), document.markdown.lines().count());
        }
    }

    #[test]
    fn replies_give_their_json_through_any_wrapping(before in soup(), after in soup()) {
        #[derive(serde::Deserialize)]
        struct Reply { mark: u8 }
        let _ = llm::reply::without_thoughts(&before);
        prop_assert_eq!(llm::reply::json::<Reply>(&format!("{before}{{\"mark\": 4}}{after}")).unwrap().mark, 4);
    }

    #[test]
    fn code_of_any_shape_has_definitions_inside_it(text in soup(), language in prop::sample::select(Language::ALL)) {
        let _ = Structure::of(language, &text);
        prop_assert!(language.outline(&text).definitions.iter().all(|it| text.get(it.span.clone()).is_some()));
    }
}
