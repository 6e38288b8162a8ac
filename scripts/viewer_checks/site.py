"""An exported site."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from playwright.sync_api import expect

from .session import Session, filler
from .vault import expect_drawn_note, write_vault


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def a_site_works_from_a_sub_path(session: Session) -> None:
    write_vault(session)
    session.write({"deep/Long one.md": f"{filler(60)}Oolong keeps in a tin.\n\n{filler(20)}"})
    public = session.root.parent / "public"
    session.wikic("export", str(public / "team/wiki"))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=str(public))) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        session.page.goto(f"http://127.0.0.1:{server.server_port}/team/wiki/")
        expect(session.page.locator("footer")).to_contain_text("Marks were checked")
        session.link("Note").click()
        session.page.wait_for_url("**/Note.html")
        expect_drawn_note(session)

        session.page.keyboard.press("/")
        session.page.keyboard.type("oolong")
        session.page.get_by_role("option").click()
        session.expect_marked("Oolong keeps in a tin.", ".targeted")
        session.ask("steep")
        expect(session.page.locator("#wikic-results mark").first).to_have_text("Steep")
        server.shutdown()


CHECKS = [a_site_works_from_a_sub_path]
