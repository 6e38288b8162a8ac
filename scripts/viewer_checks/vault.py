"""Reading a vault as Obsidian draws it."""

import json
import struct
import zlib

from playwright.sync_api import expect

from .session import Session, filler

NOTE = r"""---
url: https://example.invalid/tea
name: Green tea
tags: [drink]
---
![[chart.png]] ![](chart.png) ![remote](https://example.invalid/x.png)

![[Other#Brewing]]

![[Other#^cups]]

> [!note] Heed this
> Inside.

> [!faq]- Folded
> Answer.

```mermaid
graph LR
  leaf --> cup
```

$$\begin{aligned} a &= b^2 \\ c &= d \end{aligned}$$

A [`label`](Other.md), https://example.invalid/a_b, one<br>two, ==bright== %%unsaid%% and #hot/green.[^1] ^last

<details><summary>More</summary>Folded too</details>

| a | b |
|:-:|--:|
| 1 | 2 |

<script>document.title = 'ran'</script> <img src=x onerror="document.title = 'ran'"> ![[art.svg]]

[^1]: A plain *remark*.
"""
OTHER = "Unembedded.\n\nTwo cups. ^cups\n\n## Brewing\n\nSteep it.\n"
ART = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>top.document.title = "ran"</script></svg>'
CANVAS = {
    "nodes": [
        {"id": "a", "type": "text", "text": "**Idea** [[Note]]", "x": 0, "y": 0, "width": 200, "height": 80},
        {"id": "b", "type": "file", "file": "Other.md", "x": 400, "y": 0, "width": 200, "height": 200},
    ],
    "edges": [{"id": "e", "fromNode": "a", "toNode": "b", "label": "leads to"}],
}


def png() -> bytes:
    """One grey pixel."""
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0), b"IDAT" + zlib.compress(b"\0\x80"), b"IEND"]
    framed = [struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def write_vault(session: Session) -> None:
    files = {"Note.md": NOTE, "Other.md": OTHER, "art.svg": ART, "Board.canvas": json.dumps(CANVAS)}
    session.write({".obsidian/app.json": "{}"} | files)
    (session.root / "chart.png").write_bytes(png())


def expect_drawn_note(session: Session) -> None:
    page, main = session.page, session.main
    assert main.locator("img").evaluate_all("all => all.map(picture => picture.naturalWidth > 0)") == [True] * 4
    expect(main.locator(".embed")).to_contain_text(["Steep it.", "Two cups."])
    expect(main.locator(".callout > .title")).to_have_text(["Heed this", "Folded"])
    expect(main.locator("math msup")).to_be_visible()
    expect(main.locator(".properties")).to_contain_text("Green tea")
    expect(main.locator("mark.highlight")).to_have_text("bright")
    expect(main.locator(".notes em")).to_have_text("remark")
    for name in ("https://example.invalid/tea", "https://example.invalid/a_b", "label"):
        expect(session.link(name)).to_be_visible()
    shown = main.inner_text()
    assert "one\ntwo" in shown and "<script>" in shown and "ran" not in page.title()
    for raw in ("![", "[!", "graph LR", "unsaid", "^last", "^cups", "`", "Unembedded", "Answer.", "Folded too", "=="):
        assert raw not in shown, raw


def a_note_is_drawn(session: Session) -> None:
    write_vault(session)
    session.open("Note")
    expect_drawn_note(session)
    session.link("#hot/green").click()
    session.link("Note").click()
    session.link("label").click()
    expect(session.section("Linked from")).to_contain_text("Note")
    session.visit("health")
    expect(session.page.locator(".figures")).to_contain_text("0cited statements")

    session.open("Board.canvas")
    expect(session.page.locator(".canvas .card")).to_contain_text(["Idea Note", "Steep it."])
    expect(session.page.locator(".canvas")).to_contain_text("leads to")


def a_large_diagram_follows_its_page(session: Session) -> None:
    arrows = "".join(f"n{n} --> n{n + 1}\n" for n in range(12))
    session.write({"wiki/steps.md": f"```mermaid\ngraph LR\n{arrows}```\n"})
    session.open("steps")
    expect(session.main.locator(".diagram img")).to_be_visible()
    expect(session.main).not_to_contain_text("Drawing")


def a_folder_and_a_page_may_share_a_name(session: Session) -> None:
    session.write(
        {".obsidian/app.json": "{}", "Meta.md": "The page.\n"} | {f"meta/n{n}.md": "In.\n" for n in range(70)}
    )
    session.visit("")
    session.link("meta/").click()
    expect(session.link("n12")).to_be_visible()


def a_document_has_working_links_and_marks_only_the_quote(session: Session) -> None:
    minutes = f"[Plan](plan.md), [[plan]], [down](#the-end).\n\n{filler(40)}## The end\n\nWe met. We will ship in May. We left.\n"
    session.write({"raw/minutes.md": minutes, "raw/plan.md": "# The plan\n"})
    session.wikic("ingest", "write", "Launch", "--content", 'In May.[^1]\n\n[^1]: raw/minutes.md "We will ship in May"')
    session.open("Launch")
    session.page.locator("a.cite").click()
    expect(session.page.locator("mark.cited")).to_have_text("We will ship in May")
    session.expect_marked("We will ship in May")
    for name in ("Plan", "plan"):
        session.open("raw/minutes.md")
        session.link(name).click()
        expect(session.main).to_contain_text("The plan")
    session.open("raw/minutes.md")
    session.link("down").click()
    session.expect_marked("The end", ":target")


CHECKS = [
    a_note_is_drawn,
    a_large_diagram_follows_its_page,
    a_folder_and_a_page_may_share_a_name,
    a_document_has_working_links_and_marks_only_the_quote,
]
