//! Seeded property tests of our own parsers. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make them a fuzzer.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::analysis::Wiki;
use crate::authoring::{self, Saving, shown};
use crate::base::text::one_line;
use crate::base::{RelPath, encoding};
use crate::code::{Language, Structure};
use crate::compile::block;
use crate::document::{self, Document};
use crate::evidence::{Citation, Part, Record, Target};
use crate::llm;
use crate::model::{PageFile, Project};
use crate::page::{Frontmatter, LinkStyle, Page, frontmatter, html, markup};
use crate::retrieval::Filter;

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

const TEXT_DOCUMENTS: &[&str] = &["a.vtt", "a.srt", "a.csv", "a.md"];

/// Text made of the pieces that the parsers look for, in any order.
fn soup() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..40).prop_map(|pieces| pieces.concat())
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
    Wiki::new(Project::from_fixture(""))
}

fn accepts(filter: &Filter, file: &PageFile) -> bool {
    filter.accepts(&empty_wiki(), file)
}

fn page_with(text: &str) -> Arc<PageFile> {
    PageFile::unsaved(&path("wiki/a.md"), text.to_owned())
}

/// The page's text after it is saved with no edit.
fn saved_again(wiki: &Wiki, file: &PageFile) -> String {
    let saving = Saving {
        wiki,
        old: file,
        was_shown: &|_, _| false,
        was_in_task: &|_| false,
        confirmed: &[],
        today: "",
    };
    saving.save(file.page.clone()).unwrap().page.text
}

/// A file in the format of `name`, in which `words` stand between `Hello` and `Goodbye`.
fn well_formed(name: &str, words: &str) -> String {
    match path(name).extension() {
        "vtt" => format!(
            "WEBVTT\n\n00:01.000 --> 00:02.000\nHello. {words}\n\n00:03.000 --> 00:04.000\nGoodbye.\n"
        ),
        "srt" => format!(
            "1\n00:00:01,000 --> 00:00:02,000\nHello. {words}\n\n2\n00:00:03,000 --> 00:00:04,000\nGoodbye.\n"
        ),
        "csv" => format!("a,b\nHello,\"{}\"\nGoodbye,c\n", words.replace('"', "\"\"")),
        _ => format!("Hello. {words}\n\nGoodbye.\n"),
    }
}

/// Each line is in exactly one part.
fn assert_parts_cover(document: &Document) {
    let covered: Vec<u32> = document
        .parts
        .iter()
        .flat_map(|part| part.first..=part.last)
        .collect();
    let line_count = document.markdown.lines().count() as u32;
    assert_eq!(covered, Vec::from_iter(1..=line_count));
}

#[test]
fn a_stale_statement_that_stands_twice_is_saved_as_it_is() {
    let text =
        "A.[^x]\n\nA.[^x]\n\n[^x]: [a.py#f](../a.py) <!-- wikic:1 163c7de4.8ae94231a842 -->\n";
    assert_eq!(saved_again(&empty_wiki(), &page_with(text)), text);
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
    fn a_page_is_saved_as_it_was_read(text in soup()) {
        prop_assert_eq!(saved_again(&empty_wiki(), &page_with(&text)), text);
    }

    #[test]
    fn text_is_encoded_as_it_was_decoded(text in soup()) {
        let bytes = format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
        let decoded = encoding::decode(&bytes).unwrap();
        prop_assert_eq!(&encoding::encode_like(&bytes, &decoded), &bytes);
    }

    #[test]
    fn any_page_is_shown_and_edited_without_a_panic(text in soup()) {
        let wiki = empty_wiki();
        let file = page_with(&text);
        let sections = file.page.sections.iter().map(|section| section.span.clone());
        for span in sections.chain([file.page.body()]) {
            let _ = authoring::cleaned(&shown::pieces(&wiki, &file, span.clone()).join("\n"));
            let _ = authoring::splice::insert(&file.page, span, &text);
        }
        let facts = "- Name: `a`\n";
        prop_assert!(block::replaced(&file.page, facts, block::is_fact).contains(facts));
    }

    #[test]
    fn html_in_a_page_is_not_passed_on(text in soup()) {
        let text = text.replace("<b>", "<script>");
        let overlay = html::Overlay {
            marks: vec![(html::CITED, 0..text.floor_char_boundary(text.len() / 2))],
            ..html::Overlay::default()
        };
        prop_assert!(!html::tests::rendered(&text, overlay).contains("<script"));
    }

    #[test]
    fn a_citation_is_read_as_it_was_saved(
        text in soup(),
        name in "[a-zé][a-z é()_\\[\\]-]{0,8}[a-z]\\.py",
    ) {
        let _ = Citation::read(&text).saved(&path("wiki/a.md"));
        let quote = one_line(&text);
        let citation = Citation {
            target: Target::Source {
                path: path(&name),
                part: Part::Symbol("A.b_c".into()),
                quote: if quote.is_empty() { None } else { Some(quote) },
            },
            remark: None,
            aside: None,
            is_mounted: false,
            record: Some(Record::of_words(&text)),
        };
        let footnote = citation.saved(&path("wiki/a.md"));
        let page = Page::parse(format!("A.[^1]\n\n[^1]: {footnote}\n"));
        prop_assert_eq!(Citation::read(&page.footnotes[0].content), citation);
    }

    #[test]
    fn a_link_holds_any_name_and_title(title in soup(), name in "[ -.0-\\[\\]-~é]{1,12}") {
        let wiki = path("wiki");
        let target = wiki.child(&format!("a{name}.md"));
        let link = markup::link(LinkStyle::Markdown, &wiki, &wiki.child("index.md"), &target, &title);
        let page = Page::parse(format!("- {link} - {}\n", markup::escape(&title)));
        let targets: Vec<RelPath> = page.links.iter().map(|link| wiki.child(&link.target)).collect();
        prop_assert_eq!(targets, [target]);
    }

    #[test]
    fn frontmatter_holds_any_title(title in soup()) {
        let title = one_line(&title);
        let fields = Frontmatter::parse(&frontmatter::with_text("", "title", &title));
        prop_assert_eq!(fields.text("title").unwrap_or_default(), title);
    }

    #[test]
    fn a_filter_is_refused_with_the_form_to_use(text in soup()) {
        match Filter::parse(&text) {
            // A page with no fields meets no condition.
            Ok(filter) => prop_assert_eq!(accepts(&filter, &page_with("")), text.trim().is_empty()),
            Err(error) => prop_assert!(error.to_string().contains("write key:")),
        }
    }

    #[test]
    fn a_filter_accepts_its_own_value_and_no_other(middle in soup()) {
        let value = one_line(&format!("a{}z", middle.replace('"', "")));
        let filter = Filter::parse(&format!("word:\"{value}\"")).unwrap();
        let page = |key, value| page_with(&frontmatter::with_text("", key, value));
        prop_assert!(accepts(&filter, &page("word", &value)));
        prop_assert!(!accepts(&filter, &page("word", "other")));
        prop_assert!(!accepts(&filter, &page("other", &value)));
    }

    #[test]
    fn any_text_is_refused_or_covered_by_its_parts(text in soup(), name in select(TEXT_DOCUMENTS)) {
        if let Ok(document) = document::convert(&path(name), text.as_bytes()) {
            assert_parts_cover(&document);
        }
    }

    #[test]
    fn a_well_formed_document_is_converted(words in soup(), name in select(TEXT_DOCUMENTS)) {
        let text = well_formed(name, &one_line(&words));
        let document = document::convert(&path(name), text.as_bytes()).unwrap();
        prop_assert!(document.markdown.contains("Hello") && document.markdown.contains("Goodbye"));
        assert_parts_cover(&document);
    }

    #[test]
    fn replies_give_their_json_through_any_wrapping(before in soup(), after in soup()) {
        #[derive(serde::Deserialize)]
        struct Reply { mark: u8 }
        let _ = llm::reply::without_thoughts(&before);
        prop_assert_eq!(llm::reply::json::<Reply>(&format!("{before}{{\"mark\": 4}}{after}")).unwrap().mark, 4);
    }

    #[test]
    fn an_outline_stays_inside_its_code(text in soup(), language in select(Language::ALL)) {
        let _ = Structure::of(language, &text);
        let outline = language.outline(&text);
        for definition in &outline.definitions {
            prop_assert!(text.get(definition.span.clone()).is_some());
        }
        for run in outline.comments.iter() {
            prop_assert!(1 <= run.first && run.last as usize <= text.lines().count());
        }
        prop_assert!(outline.comments.windows(2).all(|pair| pair[0].last + 1 < pair[1].first));
    }
}
