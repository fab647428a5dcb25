"""Installs each package from its file, away from the checkout and with no cargo, and takes a change through it."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ["sh", "env", "git", "node", "npm", "npx", "grep"]


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    profile = os.environ.get("STEPRAIL_PROFILE", "dev")
    subprocess.run([sys.executable, ROOT / "packaging/build.py", "--profile", profile, "--out", folder], check=True)
    return folder


class Machine:
    def __init__(self, home):
        self.home, self.project, self.tools = home, home / "my app", home / "tools"
        for folder in (self.project, self.tools):
            folder.mkdir()
        for tool in TOOLS:
            (self.tools / tool).symlink_to(shutil.which(tool))
        (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        self.path = [self.tools]
        (self.project / "package.json").write_text('{"name": "app", "private": true}')
        (self.project / ".gitignore").write_text("node_modules\n")
        (self.project / "state.txt").write_text("bad")
        self.run("git", "init")

    def run(self, *command, code=0, given=""):
        variables = {"HOME": str(self.home), "TMPDIR": str(self.home), "PATH": os.pathsep.join(map(str, self.path))}
        ran = subprocess.run(command, cwd=self.project, env=variables, input=given, capture_output=True, text=True, check=False)
        assert ran.returncode == code, ran.stdout + ran.stderr
        return ran.stdout

    def take_a_change_through(self, *steprail):
        self.run(*steprail, "init", "--host", "claude", "--hooks", "--mcp")
        self.run(*steprail, "config", "set", "commands.test", "grep -q good state.txt")
        self.run("git", "add", "--all")
        self.run("git", "commit", "--message", "Start")
        self.run(*steprail, "start", "mend", "--flow", "quick")
        self.run(*steprail, "run", "--done", code=3)
        self.reach_it_without_node()
        (self.project / "state.txt").write_text("good")
        assert "mend is finished" in self.run(*steprail, "run", "--done")

    def reach_it_without_node(self):
        (self.tools / "node").rename(self.tools / "away")
        hook = json.loads((self.project / ".claude/settings.json").read_text())["hooks"]["SessionStart"][0]["hooks"][0]
        assert "mend" in self.run("sh", "-c", hook["command"], given="{}")
        server = json.loads((self.project / ".mcp.json").read_text())["mcpServers"]["steprail"]
        client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        hello = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client})
        assert "serverInfo" in self.run(server["command"], *server["args"], given=hello + "\n")
        (self.tools / "away").rename(self.tools / "node")

    def has_a_path_of_its_own_on_record(self):
        return str(self.home) in (self.project / ".mcp.json").read_text()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path.resolve())


def npm_install(machine, built, *options):
    machine.run("npm", "install", "--offline", "--ignore-scripts", "--no-audit", *options, *built.glob("*.tgz"))


def test_the_archive(built, machine):
    with tarfile.open(next(built.glob("*.tar.gz"))) as archive:
        archive.extractall(machine.tools, filter="data")
    machine.take_a_change_through("steprail")
    assert not machine.has_a_path_of_its_own_on_record()


def test_npm_for_the_user(built, machine):
    npm_install(machine, built, "--global", "--prefix", machine.home / "npm")
    machine.path.append(machine.home / "npm/bin")
    machine.take_a_change_through("steprail")
    assert not machine.has_a_path_of_its_own_on_record()


def test_npm_in_the_project(built, machine):
    npm_install(machine, built, "--save-dev")
    machine.take_a_change_through("npx", "--offline", "steprail")
    assert not machine.has_a_path_of_its_own_on_record()
    assert "`node_modules/.bin/steprail`" in (machine.project / "AGENTS.md").read_text()


def test_the_launcher_where_it_cannot_be_bypassed(built, machine):
    npm_install(machine, built, "--global", "--prefix", machine.home / "npm")
    launcher = machine.home / "npm/lib/node_modules/steprail/bin/steprail.js"
    (machine.tools / "steprail").write_text(f'#!/bin/sh\nexec node "{launcher}" "$@"\n')
    (machine.tools / "steprail").chmod(0o755)
    machine.take_a_change_through("steprail")


@pytest.mark.parametrize("place", ["my app/.venv", "elsewhere"])
def test_the_wheel(built, machine, place):
    scripts = machine.home / place / "bin"
    subprocess.run([sys.executable, "-m", "venv", scripts.parent], check=True)
    machine.run(scripts / "python", "-m", "pip", "install", "--no-index", *built.glob("*.whl"))
    machine.path += [scripts] if place == "elsewhere" else []
    machine.take_a_change_through(scripts / "steprail")
    assert not machine.has_a_path_of_its_own_on_record()
