"""Health that leads to the mend."""

from playwright.sync_api import expect

from .session import Session, filler


def every_finding_is_counted_and_opens_at_its_line(session: Session) -> None:
    links = "".join(f"See [gone {n}](gone-{n}.md).\n\n" for n in range(330))
    session.write({"wiki/a.md": links, "wiki/z.md": f"{filler(60)}> [!contradiction] May or June.\n"})
    session.visit("health")
    expect(session.page.locator(".totals li", has_text="broken-link")).to_contain_text("330")
    session.section("contradiction").get_by_role("link").click()
    session.expect_marked("May or June.")
    session.visit("health")
    session.link("All 330").click()
    session.link("Next").click()
    session.page.wait_for_url("**from=200")
    session.page.locator(".rows a").last.click()
    session.expect_marked("gone 329", "p:has(#cited)")


def each_stale_statement_shows_its_diff(session: Session) -> None:
    code = "class Memory:\n    def __init__(self):\n        self.size = 1\n"
    session.write({"app/memory.py": code})
    facts = "".join(f"Fact {n} holds.[^{n}]\n\n[^{n}]: app/memory.py#Memory.__init__\n\n" for n in range(25))
    session.wikic("ingest", "write", "Facts", "--content", filler(60) + facts)
    session.git("init", "-b", "main")
    session.commit("Start")
    session.git("switch", "-c", "larger")
    session.replace("app/memory.py", "= 1", "= 2")
    session.commit("Keep more")

    session.open("Facts")
    expect(session.page.locator("article a.why")).to_have_count(25)
    session.page.locator("article a.why").last.click()
    expect(session.page.locator(".claim")).to_contain_text("Fact 24 holds.")
    expect(session.page.locator(".claim")).to_contain_text("Memory.__init__")
    session.expect_marked("self.size = 2", ".claim .added")

    session.visit("health")
    expect(session.section("Stale statements").locator(".removed").first).to_contain_text("self.size = 1")
    session.section("Stale statements").get_by_role("link", name="Facts").first.click()
    session.expect_marked("Fact 0 holds.")
    session.visit("health")
    session.section("Pending tasks").get_by_role("link").first.click()
    session.expect_marked("Fact 0 holds.")

    session.page.get_by_role("link", name="Changes").click()
    expect(session.page.locator(".answer")).to_contain_text("Memory.__init__")
    expect(session.page.locator(".answer")).to_contain_text("Fact 0 holds.")


def a_large_wiki_fills_its_health_in(session: Session) -> None:
    session.write({f"wiki/n{n}.md": "See [it](gone.md).\n" for n in range(1001)})
    session.visit("health")
    expect(session.page.locator(".totals li", has_text="broken-link")).to_contain_text("1001")
    expect(session.main).not_to_contain_text("Checking")


CHECKS = [
    every_finding_is_counted_and_opens_at_its_line,
    each_stale_statement_shows_its_diff,
    a_large_wiki_fills_its_health_in,
]
