// The generated OpenCode plugin, called as OpenCode calls it, against the real binary.
import assert from "node:assert/strict";
import { test } from "node:test";
import { scratch } from "./scratch.js";

test("the plugin resumes, guards and nudges, and is silent without the binary", async (context) => {
  const { root, run, write } = scratch(context);
  write("package.json", '{"type": "module"}');
  run("init", "--host", "opencode", "--hooks");
  run("start", "demo", "--flow", "deliver");
  run("scenario", "add", "looks", "--manual", "Look");
  run("run", "--done");
  run("run", "--done");
  const prompts = [];
  const get = async ({ path }) => ({ data: { parentID: path.id === "helper" ? "main" : undefined } });
  const { Steprail } = await import(`${root}/.opencode/plugins/steprail.js`);
  const hooks = await Steprail({ directory: root, client: { session: { get, prompt: (sent) => prompts.push(sent) } } });
  const system = async (sessionID) => {
    const output = { system: [] };
    await hooks["experimental.chat.system.transform"]({ sessionID }, output);
    return output.system.join();
  };
  const edit = (filePath) => hooks["tool.execute.before"]({ tool: "edit" }, { args: { filePath } });

  assert.match(await system("main"), /Resuming change demo/);
  assert.equal(await system("helper"), "");
  await assert.rejects(edit(".steprail/changes/demo/journal.jsonl"), /own record/);
  await edit("src/main.js");
  for (const sessionID of ["helper", ...Array(8).fill("main")]) {
    await hooks.event({ event: { type: "session.idle", properties: { sessionID } } });
  }
  assert.deepEqual(
    prompts.map((sent) => sent.path.id),
    Array(5).fill("main"),
  );

  process.env.PATH = "/nowhere";
  await edit(".steprail/changes/demo/journal.jsonl");
  assert.equal(await system("another"), "");
});
