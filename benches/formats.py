"""How many of the words that a person sees come through. Usage: formats.py SCRATCH FOLDER ...

What is seen comes from LibreOffice, pdftotext, Python's email package and extract-msg, and is kept in SCRATCH.
Words count as often as they occur. A file that is refused counts as 0%, unless there is nothing to see in it.
"""

from __future__ import annotations

import email
import email.policy
import html
import re
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from documents import ours

KINDS = {
    "PDF": ".pdf",
    "Text documents": ".docx .doc .odt .rtf",
    "Slides": ".pptx .ppt .odp",
    "Spreadsheets": ".xlsx .xlsm .xls .ods",
    "Mail": ".eml .msg",
}
EVERY_SHEET_AS_SHOWN = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1"
OUTLOOK_AS_TEXT = "import sys, extract_msg as e; m = e.openMsg(sys.argv[1]); print(m.subject, m.sender, m.body or '')"


def run(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stdout


def through_libreoffice(file: Path, kind: str, scratch: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        target = EVERY_SHEET_AS_SHOWN if kind == "Spreadsheets" else "pdf"
        profile = f"-env:UserInstallation={(scratch / 'profile').resolve().as_uri()}"
        run("soffice", profile, "--headless", "--convert-to", target, "--outdir", folder, file)
        texts = [run("pdftotext", pdf, "-") for pdf in Path(folder).glob("*.pdf")]
        for sheet in Path(folder).glob("*.csv"):
            texts += [sheet.stem.removeprefix(file.stem), sheet.read_text(errors="replace")]
        return "\n".join(texts)


def mail_text(file: Path) -> str:
    message = email.message_from_bytes(file.read_bytes(), policy=email.policy.default)
    body = message.get_body(("plain", "html"))
    text = str(body.get_content()) if body else ""
    if body and body.get_content_subtype() == "html":
        text = html.unescape(re.sub(r"(?is)<(style|head).*?</\1>|<[^>]*>", " ", text))
    return f"{message['subject'] or ''} {message['from'] or ''} {text}"


def seen(file: Path, kind: str, scratch: Path) -> str:
    saved = scratch / f"{file.parent.name}-{file.name}.txt"
    if not saved.exists():
        if kind == "PDF":
            saved.write_text(run("pdftotext", file, "-"))
        elif file.suffix == ".eml":
            saved.write_text(mail_text(file))
        elif file.suffix == ".msg":
            saved.write_text(run(sys.executable, "-c", OUTLOOK_AS_TEXT, file))
        else:
            saved.write_text(through_libreoffice(file, kind, scratch))
    return saved.read_text()


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower()))


def main() -> None:
    scratch = Path(sys.argv[1])
    scratch.mkdir(parents=True, exist_ok=True)
    shares: defaultdict[str, list[float]] = defaultdict(list)
    found: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for file in sorted(file for folder in sys.argv[2:] for file in Path(folder).iterdir()):
        kind = next((kind for kind, suffixes in KINDS.items() if file.suffix in suffixes.split()), None)
        expected = words(seen(file, kind, scratch)) if kind else None
        if not kind or not expected:
            continue
        text, refusal = ours(scratch / "project", file)
        missing = expected - words(text)
        shares[kind].append(1 - missing.total() / expected.total())
        found[kind] += expected.total() - missing.total()
        total[kind] += expected.total()
        if shares[kind][-1] < 0.9:
            lost = " ".join(word for word, _ in missing.most_common(12))
            print(f"{file.name}: {shares[kind][-1]:.0%} of {expected.total()}; {refusal or lost}", flush=True)
    print("\n| Kind | Files | Of all their words | Mean of the files | Files under 90% |\n|---|---|---|---|---|")
    for kind, own in shares.items():
        poor = sum(share < 0.9 for share in own)
        print(f"| {kind} | {len(own)} | {found[kind] / total[kind]:.1%} | {mean(own):.1%} | {poor} |")


if __name__ == "__main__":
    main()
