"""The official MCP client takes a `feature` change from start to finish, with a real pytest run."""

import asyncio
import json
import re
import subprocess
import sys

from mcp import Client, StdioServerParameters

SPEC = "## Goal\nDouble a number.\n## Approach\nOne function.\n## Acceptance\ndouble(2) is 4.\n"
TEST = "import time\nfrom maths import double\n\ndef test_double():\n    time.sleep(1.2)\n    assert double(2) == 4\n"


def test_the_official_client_finishes_a_feature(tmp_path):
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    change = tmp_path / ".steprail/changes/double"
    progress = []

    async def note_progress(_done, _total, message):
        progress.append(message)

    async def work():
        async with Client(StdioServerParameters(command="steprail", args=["mcp"], cwd=tmp_path)) as client:

            async def call(tool, arguments):
                result = await client.call_tool(tool, arguments, progress_callback=note_progress)
                return result.is_error, result.content[0].text

            assert len((await client.list_tools()).tools) == 8
            await call("config", {"key": "commands.test", "value": f"'{sys.executable}' -m pytest"})
            _, text = await call("start", {"name": "double", "goal": "Double a number"})
            while printed := re.search(r"^(\w+)\((\{.*\})\)$", text, re.MULTILINE):
                tool, arguments = printed[1], json.loads(printed[2])
                if arguments.get("step") == "spec":
                    (change / "spec.md").write_text(SPEC)
                    (change / "plan.md").write_text("- [ ] Add double\n")
                elif arguments.get("step", "").startswith("wave"):
                    (tmp_path / "test_maths.py").write_text(TEST)
                    refused, text = await call(tool, arguments)
                    assert refused and "No module named 'maths'" in text
                    (tmp_path / "maths.py").write_text("def double(number):\n    return number * 2\n")
                refused, text = await call(tool, arguments)
                assert not refused, text
            assert "is finished" in text

    asyncio.run(work())
    assert "test: 1s" in progress
    subprocess.run(["steprail", "audit"], cwd=tmp_path, check=True)
