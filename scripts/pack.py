"""Makes a release's archives, their checksums and the npm packages, from the programs in its wheels.

Usage: pack.py FOLDER, which holds the wheels that `maturin build` made, and gets the rest.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[1]
LICENSES = ["LICENSE-APACHE", "LICENSE-MIT"]


@dataclass
class Platform:
    wheel_tag: str
    rust_target: str
    npm_os: str
    npm_cpu: str


PLATFORMS = [
    Platform(r"manylinux.*_x86_64", "x86_64-unknown-linux-gnu", "linux", "x64"),
    Platform(r"manylinux.*_aarch64", "aarch64-unknown-linux-gnu", "linux", "arm64"),
    Platform(r"macosx.*_x86_64", "x86_64-apple-darwin", "darwin", "x64"),
    Platform(r"macosx.*_arm64", "aarch64-apple-darwin", "darwin", "arm64"),
    Platform(r"win_amd64", "x86_64-pc-windows-msvc", "win32", "x64"),
]


def platform_of(wheel: Path) -> Platform:
    for platform in PLATFORMS:
        if re.fullmatch(platform.wheel_tag, wheel.stem.split("-")[-1]):
            return platform
    sys.exit(f"{wheel.name} is for no known platform: add it to PLATFORMS")


def unpack_program(wheel: Path, folder: Path) -> None:
    with zipfile.ZipFile(wheel) as contents:
        [name] = [name for name in contents.namelist() if ".data/scripts/" in name]
        program = folder / Path(name).name
        program.write_bytes(contents.read(name))
    program.chmod(0o755)


def write_archive(folder: Path, archive: Path) -> None:
    with tarfile.open(archive, "w:xz") as tar:
        for file in sorted(folder.iterdir()):
            tar.add(file, file.name)
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    Path(f"{archive}.sha256").write_text(f"{digest}  {archive.name}\n")


def npm_pack(folder: Path, manifest: dict[str, Any], out: Path) -> None:
    (folder / "package.json").write_text(json.dumps(manifest, indent=2))
    subprocess.run(["npm", "pack", "--silent", "--pack-destination", out], cwd=folder, check=True)


def folder_with(names: list[str], parent: str) -> Path:
    folder = Path(tempfile.mkdtemp(dir=parent))
    for name in names:
        shutil.copy(SOURCE / name, folder)
    return folder


def main(out: Path, scratch: str) -> None:
    crate = tomllib.loads((SOURCE / "Cargo.toml").read_text())["package"]
    common = {key: crate[key] for key in ["version", "description", "license"]}
    # npm's trusted publishing wants the repository that the workflow runs in.
    if repository := os.environ.get("GITHUB_REPOSITORY"):
        common["repository"] = f"github:{repository}"
    launcher = json.loads((SOURCE / "npm/package.json").read_text())
    binaries = {}
    for wheel in sorted(out.glob(f"wikic-{crate['version']}-*.whl")):
        platform = platform_of(wheel)
        folder = folder_with(LICENSES, scratch)
        unpack_program(wheel, folder)
        write_archive(folder, out / f"wikic-{platform.rust_target}.tar.xz")

        name = f"{launcher['name']}-{platform.npm_os}-{platform.npm_cpu}"
        manifest = {"name": name, **common, "os": [platform.npm_os], "cpu": [platform.npm_cpu]}
        if platform.npm_os == "linux":
            manifest["libc"] = ["glibc"]
        npm_pack(folder, manifest, out)
        binaries[name] = crate["version"]
    if not binaries:
        sys.exit(f"{out} holds no wheel of wikic {crate['version']}: run `maturin build --out {out}`")

    folder = folder_with([*LICENSES, "README.md"], scratch)
    shutil.copytree(SOURCE / "npm", folder, dirs_exist_ok=True)
    npm_pack(folder, launcher | common | {"optionalDependencies": binaries}, out)


with tempfile.TemporaryDirectory() as temporary:
    main(Path(sys.argv[1]).resolve(), temporary)
