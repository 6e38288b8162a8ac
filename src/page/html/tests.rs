use super::*;

/// Says what it was asked.
struct Echo;

impl Host for Echo {
    fn link(&mut self, link: &Link) -> Destination {
        Destination::Address(format!("/{}", link.target))
    }

    fn embed(&mut self, link: &Link, label: &str) -> String {
        escape(&format!("(embed {} {label})", link.target))
    }

    fn code(&mut self, code: &str) -> String {
        format!("<code>{}</code>", escape(code))
    }

    fn code_block(&mut self, language: &str, code: &str) -> String {
        escape(&format!("({language} {})", code.trim()))
    }

    fn math(&mut self, latex: &str, _is_block: bool) -> String {
        escape(&format!("(math {latex})"))
    }

    fn tag(&mut self, name: &str) -> String {
        format!("(tag {name})")
    }
}

pub fn rendered(text: &str, mut overlay: Overlay) -> String {
    overlay.is_embedded = true;
    let page = Page::parse(text.to_owned());
    render(&page, page.body(), overlay, &mut Echo)
}

#[test]
fn markdown_is_drawn_as_in_obsidian() {
    let cases = [
        (
            "[[a#b]] [[a|`c`]]",
            "<p><a href=\"/a\">a › b</a> <a href=\"/a\"><code>c</code></a></p>",
        ),
        ("[`a`](b.md)", "<p><a href=\"/b.md\"><code>a</code></a></p>"),
        (
            "![[a.png|90]] ![b](c%20d.png)",
            "<p>(embed a.png 90) (embed c d.png b)</p>",
        ),
        (
            "a ==b **c**== d",
            "<p>a <mark class=\"highlight\">b </mark><strong><mark class=\"highlight\">c</mark></strong> d</p>",
        ),
        ("`a ==b== c`", "<p><code>a ==b== c</code></p>"),
        ("a %%b [[c]]%% d ^e1", "<p>a  d </p>"),
        ("%%\n# a\n\n- b\n%%\n\nc", "<p>c</p>"),
        ("a[^1]\n[^1]: b\nc", "<p>a[^1]</p><p>c</p>"),
        ("#a/b, x#y, #12", "<p>(tag a/b), x#y, #12</p>"),
        (
            "See https://a.org/b_c_d.",
            "<p>See <a href=\"https://a.org/b_c_d\">https://a.org/b_c_d</a>.</p>",
        ),
        ("$a^2$ costs $5-$9", "<p>(math a^2) costs $5-$9</p>"),
        (
            "> [!note]\n> a",
            "<div class=\"callout\" data-kind=\"note\"><p class=\"title\">Note</p><p>a</p></div>",
        ),
        (
            "> [!faq]- Why?\n> a",
            "<details class=\"callout\" data-kind=\"faq\"><summary class=\"title\">Why?</summary><p>a</p></details>",
        ),
        (
            "a<br>b <kbd onclick=\"x\">c</kbd>",
            "<p>a<br>b <kbd>c</kbd></p>",
        ),
        (
            "<details><summary>a</summary>\n\nb",
            "<details><summary>a</summary>\n<p>b</p></details>",
        ),
        (
            "a </div></main><script>b</script>",
            "<p>a &lt;/main&gt;&lt;script&gt;b&lt;/script&gt;</p>",
        ),
        (
            "[a](javascript:b) <a href='data:c'>d</a>",
            "<p><span>a</span> <span>d</span></p>",
        ),
    ];
    for (markdown, html) in cases {
        assert_eq!(rendered(markdown, Overlay::default()), html, "{markdown}");
    }
}

#[test]
fn an_insertion_is_kept_wherever_it_falls() {
    let text = "a `b` $c$ <u title=\"d\">e</u> [f](g)\n\n| h |\n|---|\n| i |\n\n> [!tip] j\n\n```\nk\n```\n";
    for offset in 0..=text.len() {
        let overlay = Overlay {
            edits: vec![(offset..offset, "NOTE".to_owned())],
            ..Overlay::default()
        };
        assert_eq!(
            rendered(text, overlay).matches("NOTE").count(),
            1,
            "{offset}"
        );
    }
}
