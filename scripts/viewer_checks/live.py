"""An open page follows edits."""

from playwright.sync_api import expect

from .session import Session, filler


def a_restart_is_said_and_loses_no_change(session: Session) -> None:
    session.copy_example()
    session.open("architecture")
    expect(session.page.locator("mark.stale")).to_have_count(0)
    session.stop()
    expect(session.page.get_by_role("status")).to_contain_text("Connection lost")
    session.replace("agent/loop.py", "MAX_STEPS = 6", "MAX_STEPS = 12")
    session.start()
    expect(session.page.locator("a.why").first).to_have_text("MAX_STEPS changed")
    expect(session.page.get_by_role("status")).to_have_text("")
    session.faults = [fault for fault in session.faults if "net::ERR_CONNECTION" not in fault]
    session.page.locator("a.why").first.click()
    session.expect_marked("def run")
    session.page.screenshot(path=session.shots / "viewer.png")


def an_open_citation_follows_its_evidence(session: Session) -> None:
    session.copy_example()
    session.replace("agent/loop.py", "    def run(", "    # Room.\n" * 60 + "    def run(")
    session.open("architecture")
    session.page.locator("a.cite").first.click()
    session.expect_marked("82    def run")
    session.replace("agent/loop.py", "    def run(", "    # More room.\n" * 50 + "    def run(")
    session.expect_marked("132    def run")
    session.replace("agent/loop.py", "MAX_STEPS = 6", "MAX_STEPS = 12")
    session.expect_marked("STALE", ".claim mark.stale")
    session.expect_marked("MAX_STEPS = 12", ".claim .added")
    session.expect_marked("def run")


def a_save_keeps_scroll_focus_and_typed_text(session: Session) -> None:
    session.write(
        {"wiki/long.md": f"First.\n\n{filler(60)}[Here](other.md) it is.\n\n{filler(40)}", "wiki/other.md": "A.\n"}
    )
    session.open("long")
    link = session.link("Here")
    link.focus()
    before = link.bounding_box()
    session.replace("wiki/long.md", "First.", "Newly first.\n\n" * 30)
    expect(session.main).to_contain_text("Newly first.")
    expect(link).to_be_focused()
    after = link.bounding_box()
    assert before and after and abs(before["y"] - after["y"]) < 2, (before, after)

    session.visit("agent?tool=read_page&argument=other")
    field = session.page.get_by_label("Argument")
    field.fill("half a thou")
    session.replace("wiki/other.md", "A.", "Altered.")
    expect(session.main).to_contain_text("Altered.")
    expect(field).to_be_focused()
    expect(field).to_have_value("half a thou")


CHECKS = [
    a_restart_is_said_and_loses_no_change,
    an_open_citation_follows_its_evidence,
    a_save_keeps_scroll_focus_and_typed_text,
]
