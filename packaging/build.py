"""Builds steprail, and packs it as a release archive, npm packages and a Python wheel."""

import argparse
import base64
import hashlib
import io
import json
import re
import subprocess
import tarfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]
VERSION: str = PACKAGE["version"]
README = (ROOT / "README.md").read_bytes()

# By path: its content, and whether it is executable.
Files = dict[str, tuple[bytes, bool]]


@dataclass(frozen=True)
class Platform:
    # As npm names them.
    system: str
    processor: str
    # With a place for the oldest glibc that will do.
    wheel: str

    @property
    def package(self) -> str:
        return f"steprail-{self.system}-{self.processor}"

    @property
    def program(self) -> str:
        return "steprail.exe" if self.system == "win32" else "steprail"


PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform("linux", "x64", "manylinux_2_{glibc}_x86_64"),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64", "manylinux_2_{glibc}_aarch64"),
    "x86_64-apple-darwin": Platform("darwin", "x64", "macosx_10_12_x86_64"),
    "aarch64-apple-darwin": Platform("darwin", "arm64", "macosx_11_0_arm64"),
    "x86_64-pc-windows-msvc": Platform("win32", "x64", "win_amd64"),
}


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def compiled(target: str | None, profile: str) -> bytes:
    cross = ["--target", target] if target else []
    said = output_of("cargo", "build", "--locked", "--message-format=json-render-diagnostics", "--profile", profile, *cross)
    built = [path for line in said.splitlines() if (path := json.loads(line).get("executable"))]
    return Path(built[-1]).read_bytes()


def write_tar(path: Path, files: Files) -> None:
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for name, (content, is_executable) in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755 if is_executable else 0o644
            archive.addfile(entry, io.BytesIO(content))


def write_npm(folder: Path, name: str, fields: dict[str, object], files: Files) -> None:
    manifest = {"name": name, "version": VERSION, "description": PACKAGE["description"], **fields}
    files = {"package.json": (json.dumps(manifest, indent=2).encode(), False), **files}
    write_tar(folder / f"{name}-{VERSION}.tgz", {f"package/{path}": file for path, file in files.items()})


def write_npm_packages(folder: Path, platform: Platform, binary: bytes) -> None:
    fits: dict[str, object] = {"os": [platform.system], "cpu": [platform.processor], "preferUnplugged": True}
    if platform.system == "linux":
        fits["libc"] = ["glibc"]
    write_npm(folder, platform.package, fits, {f"bin/{platform.program}": (binary, True)})
    launcher: dict[str, object] = {
        "bin": {"steprail": "bin/steprail.js"},
        "engines": {"node": ">=26"},
        "optionalDependencies": {other.package: VERSION for other in PLATFORMS.values()},
    }
    script = (ROOT / "packaging/steprail.js").read_text(encoding="utf-8").encode()
    write_npm(folder, "steprail", launcher, {"bin/steprail.js": (script, True), "README.md": (README, False)})


def write_wheel(folder: Path, platform: Platform, binary: bytes) -> None:
    """It holds no Python: the installer puts the binary itself among the scripts."""
    glibc = max((int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", binary)), default=17)
    name, tag = f"steprail-{VERSION}", "py3-none-" + platform.wheel.format(glibc=glibc)
    metadata = (
        f"Metadata-Version: 2.1\nName: steprail\nVersion: {VERSION}\nSummary: {PACKAGE['description']}\n"
        "Description-Content-Type: text/markdown\n\n"
    )
    wheel = f"Wheel-Version: 1.0\nGenerator: steprail\nRoot-Is-Purelib: false\nTag: {tag}\n"
    files: Files = {
        f"{name}.data/scripts/{platform.program}": (binary, True),
        f"{name}.dist-info/METADATA": (metadata.encode() + README, False),
        f"{name}.dist-info/WHEEL": (wheel.encode(), False),
    }
    record = "".join(
        f"{path},sha256={base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip('=')},{len(content)}\n"
        for path, (content, _) in files.items()
    )
    files[f"{name}.dist-info/RECORD"] = (f"{record}{name}.dist-info/RECORD,,\n".encode(), False)
    with zipfile.ZipFile(folder / f"{name}-{tag}.whl", "w") as archive:
        for path, (content, is_executable) in files.items():
            entry = zipfile.ZipInfo(path)
            entry.create_system, entry.external_attr = 3, (0o100755 if is_executable else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", choices=PLATFORMS, help="by default this machine's")
    parser.add_argument("--profile", default="release", help="cargo's")
    parser.add_argument("--out", type=Path, default=ROOT / "target/dist", help="by default target/dist")
    given = parser.parse_args()
    target = given.target or output_of("rustc", "--print", "host-tuple").strip()
    if target not in PLATFORMS:
        parser.error(f"there are no packages for {target}; install with `cargo install --locked --path .`")
    platform, binary = PLATFORMS[target], compiled(given.target, given.profile)
    given.out.mkdir(parents=True, exist_ok=True)
    write_tar(given.out / f"steprail-{target}.tar.gz", {platform.program: (binary, True)})
    write_npm_packages(given.out, platform, binary)
    write_wheel(given.out, platform, binary)
    print(*sorted(given.out.iterdir()), sep="\n")


if __name__ == "__main__":
    main()
