"""Drives the viewer and an exported site in a real browser.

Usage: check_viewer.py COPY_OF_THE_AGENT_EXAMPLE SCREENSHOT_FOLDER [NAME_OF_A_CHECK...]
"""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright
from viewer_checks import code, health, live, search, site, vault
from viewer_checks.session import Session

example, shots, wanted = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
checks = [check for job in (code, vault, search, health, live, site) for check in job.CHECKS]
chosen = [check for check in checks if not wanted or check.__name__ in wanted]
assert chosen, f"there is no check named {wanted}"
expect.set_options(timeout=20_000)

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("google-chrome"))
    for check in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            session = Session(browser, Path(scratch) / "project", example, shots)
            try:
                check(session)
                assert not session.faults, session.faults
            finally:
                session.close()
        print("ok", check.__name__, flush=True)
