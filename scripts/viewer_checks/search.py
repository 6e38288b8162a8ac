"""Search for a person."""

import re

from playwright.sync_api import expect

from .session import Session, filler

STEPS = "".join(f"def step{n}(): ...\n" for n in range(6))
RUN = "\ndef run():\n" + "".join(f"    step{n}()\n" for n in range(6))
DOOR = "class Door:\n    def unlatch(self): ...\n\ndef sure():\n    Door().unlatch()\n\ndef unsure(thing):\n    thing.unlatch()\n"


def search_knows_all_that_the_tool_does(session: Session) -> None:
    session.write({"app/flow.py": STEPS + RUN, "app/door.py": DOOR})
    session.git("init")
    for number in range(12):
        session.write({"app/limits.py": f"LIMIT = {number}\n"})
        session.commit(f"Set the limit to {number}")
    session.visit("")
    session.ask("what does run call")
    expect(session.page.locator(".answer li")).to_have_count(6)
    session.visit("search?q=history of app/limits.py")
    expect(session.page.locator(".answer a[href*=git]")).to_have_count(12)
    session.page.locator(".answer a").first.click()
    expect(session.page.locator("h1")).to_have_text("Set the limit to 11")

    session.visit("search?q=who calls Door.unlatch")
    expect(session.page.locator(".answer li:has(.guess)")).to_have_text(re.compile(r"^unsure .*:8$"))
    expect(session.page.locator(".answer li:not(:has(.guess))")).to_have_text(re.compile(r"^sure .*:5$"))

    session.visit("search?q=zebra crossing")
    expect(session.page.get_by_role("combobox")).to_have_value("zebra crossing")
    expect(session.main).to_contain_text("Nothing found")
    expect(session.main).not_to_contain_text("read_index")


def results_come_while_typing_and_open_at_the_line(session: Session) -> None:
    session.write({"wiki/tea.md": f"# Tea\n\n{filler(60)}## Storage\n\nOolong keeps in a tin.\n\n{filler(20)}"})
    session.visit("")
    session.page.keyboard.press("/")
    session.page.keyboard.type("oolong tins")
    expect(session.page.get_by_role("option").first.locator("mark")).to_have_text(["Oolong", "tin"])
    session.page.keyboard.press("ArrowDown")
    session.page.keyboard.press("Enter")
    session.expect_marked("Oolong keeps in a tin.")

    session.ask("oolong")
    expect(session.page.locator(".answer mark.word").first).to_have_text("Oolong")
    expect(session.page.locator(".answer h2")).to_have_text("Tea › Storage wiki")
    session.page.locator(".answer a").first.click()
    expect(session.page.get_by_text("Oolong keeps")).to_be_in_viewport()
    expect(session.page.locator("#cited")).to_be_in_viewport()


CHECKS = [search_knows_all_that_the_tool_does, results_come_while_typing_and_open_at_the_line]
