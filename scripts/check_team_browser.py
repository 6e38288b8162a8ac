"""A real browser signs in through Caddy, with TLS, adds a document and decides on drafts.

Usage, in a copy of the agent example: check_team_browser.py SCREENSHOT_FOLDER
"""

import json
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

FACT = "The agent gives up after a fixed number of steps."
shots = Path(sys.argv[1])


def token(name: str, role: str) -> str:
    return subprocess.check_output(["wikic", "token", "add", name, "--role", role], text=True).split()[0]


def start_caddy(site: str, port: int, server: str) -> subprocess.Popen[bytes]:
    """The manual's Caddyfile, with a certificate of Caddy's own, and on loopback alone."""
    options = "admin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1"
    file = Path.home() / "Caddyfile"
    file.write_text(f"{{\n{options}\n}}\n{site} {{\nreverse_proxy {server}\n}}\n")
    caddy = subprocess.Popen(["caddy", "run", "--config", str(file)], stderr=subprocess.DEVNULL)
    while not list(Path.home().glob("**/certificates/**/wiki.localhost.crt")):
        assert caddy.poll() is None, f"Caddy did not start on port {port}"
        time.sleep(0.2)
    return caddy


def sign_in(page: Page, address: str, secret: str) -> None:
    page.goto(address)
    page.screenshot(path=shots / "sign-in.png")
    page.get_by_label("Your token").fill(secret)
    page.get_by_role("button", name="Sign in").click()
    expect(page).to_have_url(address)
    (cookie,) = page.context.cookies()
    assert cookie["secure"] and cookie["httpOnly"] and secret not in cookie["value"], cookie


def browse(page: Page, site: str, writer: str, approver: str) -> None:
    sign_in(page, f"{site}/documents", writer)
    page.locator("#files").set_input_files({"name": "q3 plan.md", "mimeType": "text/plain", "buffer": b"# Q3\n\nHire."})
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_role("status")).to_contain_text("Saved as a DRAFT")
    arguments = {"content": FACT, "cite": ["Agent.run"], "page": "architecture"}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "ingest", "arguments": arguments}}
    headers = {
        "Authorization": f"Bearer {writer}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
    }
    request = {"method": "POST", "headers": headers, "body": json.dumps(call)}
    reply = page.evaluate("request => fetch('/mcp', request).then(reply => reply.text())", request)
    assert "Saved as a DRAFT" in reply, reply
    page.goto(f"{site}/account")
    page.get_by_role("button", name="Sign out").click()

    architecture = f"{site}/page?name=architecture"
    sign_in(page, architecture, approver)
    expect(page.get_by_role("main")).not_to_contain_text(FACT)
    page.screenshot(path=shots / "waiting.png")
    page.get_by_role("link", name="draft:").click()
    expect(page.locator("ins", has_text=FACT)).to_be_visible()
    expect(page.locator("pre", has_text="def run")).to_be_visible()
    page.screenshot(path=shots / "review.png", full_page=True)
    page.get_by_role("button", name="Accept").click()
    page.get_by_role("link", name="draft:").click()
    page.get_by_label("Why not").fill("Not yet")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Rejected")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(architecture)
    expect(page.get_by_role("main")).to_contain_text(FACT)
    expect(page.get_by_role("main")).to_contain_text(" by Bo")
    page.screenshot(path=shots / "accepted.png")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page is wider than a phone"


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    site = f"https://wiki.localhost:{port}"
    writer, approver = token("Bo", "writer"), token("Ana", "approver")
    serve = ["wikic", "serve", "--http", "0", "--drafts", "--url", site]
    started: list[subprocess.Popen[bytes]] = [server := subprocess.Popen(serve, stdout=subprocess.PIPE)]
    try:
        assert server.stdout
        started.append(start_caddy(site, port, server.stdout.readline().decode().split("/")[2]))
        expect.set_options(timeout=20_000)
        with sync_playwright() as playwright:
            program = shutil.which("chromium") or shutil.which("google-chrome")
            browser = playwright.chromium.launch(executable_path=program)
            browse(browser.new_page(ignore_https_errors=True), site, writer, approver)
    finally:
        for process in started:
            process.terminate()
            process.wait()
    print("a browser signed in through Caddy, added a document, and accepted and rejected a draft")


main()
