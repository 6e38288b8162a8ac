"""Learning a codebase."""

import re

from playwright.sync_api import expect

from .session import Session, filler


def every_name_leads_to_its_code(session: Session) -> None:
    session.copy_example()
    session.write({"README.md": "# agent\n\nIt answers.\n", "docs/guide.md": "# Guide\n"})
    session.replace("agent/loop.py", "memory = Memory()", "memory = Memory()  # starts empty")
    session.commit("Say that memory starts empty")
    session.visit("")
    expect(session.section("What each part does")).to_contain_text("The loop of thought, action and observation")
    for card in ("README", "Docs"):
        expect(session.page.locator(".cards").get_by_role("link", name=card)).to_be_visible()

    expect(session.section("How it runs").get_by_role("link", name="run_tool")).to_be_visible()
    session.page.locator(".cards").get_by_role("link", name="Patterns").click()
    session.main.locator("article a:has(code)").first.click()
    expect(session.page.locator("h1")).not_to_have_text(re.compile("Patterns|Not found"))

    session.visit("")
    session.page.locator(".cards").get_by_role("link", name="Architecture").click()
    expect(session.section("How it runs").get_by_role("link", name="run_tool")).to_be_visible()
    session.link("agent/loop.py").click()
    expect(session.page.locator(".note").first).to_be_visible()
    expect(session.page.locator(".keyword").first).to_be_visible()
    session.page.locator(".outline").get_by_role("link", name="run", exact=True).click()
    session.expect_marked("def run", ".targeted")

    session.page.locator(".targeted").get_by_role("link", name="run").click()
    expect(session.page.locator("h1")).to_have_text("Agent.run")
    expect(session.page.locator(".note")).to_contain_text("gives up after six steps")
    expect(session.section("Tests")).to_contain_text("test_the_agent_gives_up")
    expect(session.section("History").locator("li")).to_contain_text(["Say that memory starts empty", "Start"])
    session.section("Calls").get_by_role("link", name="run_tool").click()
    expect(session.section("Used by")).to_contain_text("Agent.run")
    expect(session.section("History").locator("li")).to_have_count(1)

    session.open("components/agent")
    session.link("Memory").click()
    expect(session.section("Members")).to_contain_text("__init__")


def restructured_text_is_drawn_and_opens_at_a_line(session: Session) -> None:
    guide = f"Guide\n=====\n\nSee :doc:`the start <start>` and :func:`~oven.bake`.\n\n{filler(60)}.. note::\n\n   Mind the heat.\n"
    session.write({"docs/guide.rst": guide, "docs/start.rst": ".. include:: steps.rst\n"})
    session.write({"docs/steps.rst": "Begin::\n\n    make\n", "oven.py": "def bake(): ...\n"})
    session.visit("page?name=docs/guide.rst:128#cited")
    session.expect_marked("Mind the heat.", ".callout #cited")
    expect(session.main.locator("article h1")).to_have_text("Guide")
    expect(session.link("bake")).to_have_attribute("href", re.compile("oven.py"))
    session.link("the start").click()
    expect(session.main.locator("article pre")).to_have_text("make")


def a_file_opens_below_its_licence(session: Session) -> None:
    session.write({"app/oven.py": "# Copyright 2026 Ana\n" + "# No warranty.\n" * 60 + "\ndef bake(): ...\n"})
    session.open("app/oven.py")
    expect(session.page.locator("#L63")).to_be_in_viewport()
    session.visit("page?name=app/oven.py#L2")
    session.expect_marked("No warranty.", ".targeted")


def the_map_shows_direction_and_opens_into_a_part(session: Session) -> None:
    session.write(
        {
            "shop/api/orders.py": "from shop.store.db import load, save\n\ndef order():\n    save(load())\n",
            "shop/store/db.py": "from shop.store.disk import put\n\ndef load(): ...\ndef save(row):\n    put(row)\n",
            "shop/store/disk.py": "def put(row): ...\n",
        }
    )
    session.visit("map?path=shop")
    expect(session.page.locator(".map title")).to_have_text(["api uses store (2)"])
    session.link("Open 2 files").click()
    expect(session.page.locator(".map title")).to_have_text(["db.py uses disk.py (1)"])
    session.link("disk.py").focus()
    expect(session.page.locator(".map .arriving")).to_have_count(1)
    # Within a page's text too, each row must be as high as the arrows expect.
    session.open("architecture")
    tops = session.page.locator(".map li").evaluate_all("rows => rows.map(row => row.getBoundingClientRect().top)")
    assert (tops[1] - tops[0]) * len(tops) == int(session.page.locator(".map svg").get_attribute("height") or 0)


def a_large_map_says_what_it_leaves_out_and_fits_a_phone(session: Session) -> None:
    session.write({".obsidian/app.json": "{}"} | {f"n{n}.md": f"See [[n{n // 7}]].\n" for n in range(1000)})
    session.page.set_viewport_size({"width": 390, "height": 700})
    session.visit("map")
    expect(session.main).to_contain_text("the other 976 are listed")
    assert session.page.locator(".map a").first.evaluate("link => parseFloat(getComputedStyle(link).fontSize)") >= 14
    session.page.get_by_role("button", name="Theme").click()
    for path in ("map", "", "health", "agent", "folder", "page?name=n1", "search?q=see"):
        session.visit(path)
        expect(session.page.locator("html")).to_have_attribute("data-theme", "dark")
        assert session.page.evaluate("document.documentElement.scrollWidth") <= 390, path


CHECKS = [
    every_name_leads_to_its_code,
    restructured_text_is_drawn_and_opens_at_a_line,
    a_file_opens_below_its_licence,
    the_map_shows_direction_and_opens_into_a_part,
    a_large_map_says_what_it_leaves_out_and_fits_a_phone,
]
