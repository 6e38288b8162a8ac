"""Drives the viewer in a real browser. Usage: check_viewer.py COPY_OF_THE_AGENT_EXAMPLE SCREENSHOT_FOLDER"""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

root, shots = Path(sys.argv[1]), Path(sys.argv[2])


def check(page: Page, address: str) -> None:
    requested: list[str] = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(address)
    page.get_by_role("link", name="Architecture").first.click()
    expect(page.locator("mark.stale")).to_have_count(0)

    loop = root / "agent/loop.py"
    loop.write_text(loop.read_text().replace("MAX_STEPS = 6", "MAX_STEPS = 12"))
    expect(page.locator("a.why").first).to_have_text("MAX_STEPS changed", timeout=15_000)
    page.screenshot(path=shots / "viewer.png")
    page.locator("mark.stale a.cite").first.click()
    expect(page.locator("#cited")).to_contain_text("def run")

    page.keyboard.press("/")
    page.keyboard.type("when does the agent give up")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("{STALE: MAX_STEPS changed} The agent gives up")

    page.goto(f"{address}page?name=script")
    expect(page.locator("main")).to_contain_text("<script>")
    assert "ran" not in page.title()

    page.get_by_role("button", name="Theme").click()
    page.set_viewport_size({"width": 375, "height": 700})
    for name, expected in [("Map", "agent"), ("Health", "STALE"), ("Agent", "tokens")]:
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.locator("main")).to_contain_text(expected)
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        page.screenshot(path=shots / f"{name.lower()}.png")
    assert all(url.startswith(address) for url in requested), requested


(root / "wiki/script.md").write_text(
    "Text <script>document.title = 'ran'</script> ![x](https://example.invalid/x.png)\n"
)
with subprocess.Popen(
    ["wikic", "--root", str(root), "view", "--port", "0"], stdout=subprocess.PIPE, text=True
) as viewer:
    try:
        assert viewer.stdout
        url = next(word for word in viewer.stdout.readline().split() if word.startswith("http"))
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium") or shutil.which("google-chrome")
            )
            check(browser.new_page(viewport={"width": 1000, "height": 640}), url)
    finally:
        viewer.kill()
print("the viewer works in a browser")
