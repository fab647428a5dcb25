// The page in headless Chromium.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { test } from "node:test";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { scratch } from "./scratch.js";

const MARKUP = `<img src=x onerror="window.pwned=1"><script>window.pwned=1</script>"'><b id=injected>`;
const OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];

async function open(context, link, options = {}) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: OFFLINE });
  context.after(() => browser.close());
  const page = await browser.newPage(options);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security") && faults.push(message.text()));
  page.on("request", (request) => !request.url().startsWith(new URL(link).origin) && faults.push(request.url()));
  await page.goto(link);
  return { page, faults };
}

async function serve(context, root) {
  const server = spawn("steprail", ["ui"], { cwd: root });
  context.after(() => server.kill());
  return String((await once(server.stdout, "data"))[0]).trim();
}

function question(id, text = "") {
  const options = [
    { value: "cookie", label: `Signed cookie${text}`, score: 85, pros: [`Simple${text}`], cons: [`Size${text}`] },
    { value: "db", label: "Database row" },
  ];
  const location = { file: "spec.txt", start: 2, end: 2 };
  const item = { id, title: `Where do tokens live?${text}`, context: text, location, options, recommend: "cookie" };
  return JSON.stringify({ task: `Add login${text}`, items: [item] });
}

test("an agent asks, a person picks by keyboard and adds a note, and the agent has it", async (context) => {
  const { root, run, write } = scratch(context);
  write("spec.txt", "one\ntwo\nthree\n");
  run("start", "login");
  const { link } = JSON.parse(run("decide", question(1), "--json").stdout);
  const waiting = promisify(execFile)("steprail", ["decide", "result", "--wait"], { cwd: root });
  const { page, faults } = await open(context, link);
  assert.equal(await page.locator(".marked").innerText(), "2two\n");
  assert.equal(await page.locator("input:checked").count(), 0);
  assert.match(await page.locator(".option").first().innerText(), /Recommended/);

  await page.getByRole("radio").first().focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Tab");
  await page.keyboard.type("我们已有");
  run("start", "earlier");
  run("decide", question(2));
  await page.locator("form").nth(1).waitFor();
  await page.keyboard.type(" a database");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");

  const expected = { decisions: [{ id: 1, chosen: "db", note: "我们已有 a database" }] };
  assert.deepEqual(JSON.parse((await waiting).stdout), expected);
  assert.deepEqual(faults, []);
});

test("a --done shows up live, and an edited document asks for the choice anew", async (context) => {
  const { root, run, write } = scratch(context);
  run("start", "login");
  const link = await serve(context, root);
  const { page } = await open(context, `${link}changes/login`);
  await page.evaluate(() => {
    window.loadedOnce = true;
  });
  run("run", "--done", "--output", "Found the entry point");
  await page.getByText("Found the entry point").waitFor();
  assert.match(await page.locator("[aria-current=step]").innerText(), /Write the spec and plan/);
  assert.equal(await page.evaluate(() => window.loadedOnce), true);

  write(".steprail/changes/login/spec.md", "## Goal\na\n## Approach\nb\n## Acceptance\nc\n");
  write(".steprail/changes/login/plan.md", "- [ ] First task\n");
  run("run", "--done");
  await page.getByRole("link", { name: "Answer" }).click();
  await page.getByRole("radio", { name: "Approve" }).check();
  await page.locator("textarea").fill("Half a thought");
  write(".steprail/changes/login/plan.md", "- [ ] A task slipped in\n");
  await page.getByText("A task slipped in").waitFor();
  assert.equal(await page.locator("input:checked").count(), 0);
  assert.equal(await page.locator("textarea").inputValue(), "Half a thought");
  await page.getByRole("radio", { name: "Approve" }).check();
  await page.getByRole("button").click();
  await page.getByText("Nothing is waiting").waitFor();
  assert.equal(JSON.parse(run("status", "--json").stdout).currentStage, "build");
});

test("markup in every text field stays text, at phone width too", async (context) => {
  const { root, run, write } = scratch(context);
  write("spec.txt", `one\n${MARKUP}\n`);
  write(".steprail/config.toml", `[commands]\ntest = ${JSON.stringify(`cat spec.txt # ${MARKUP}`)}\n`);
  const steps = `{ id = "one", name = ${JSON.stringify(MARKUP)}, prompt = "p", checks = [{ command = "test" }, { changed = "**" }] },
    { id = "two", name = "Two", prompt = "p", checks = [{ approved = "d.md" }] }`;
  write(".steprail/stages/work.toml", `title = ${JSON.stringify(MARKUP)}\nsteps = [${steps}]\n`);
  const links = "[a](javascript:window.pwned=1) ![b](https://example.com/b.png) <javascript:x>";
  write(".steprail/changes/demo/d.md", `---\nkey: ${MARKUP}\n---\n# ${MARKUP}\n\n${MARKUP}\n\n${links}\n\n|a|\n|:-:|\n|b|\n`);
  const link = await serve(context, root);
  const calls = [
    ["start", "demo", "--flow", "work", "--goal", MARKUP],
    ["note", "--kind", "issue", MARKUP],
    ["scenario", "add", "looks", "--description", MARKUP, "--manual", MARKUP],
    ["decide", question(1, MARKUP)],
    ["answer", "1", "cookie", "--note", MARKUP],
    ["run", "--done", "--output", MARKUP, "--no-change", MARKUP],
    ["decide", question(2, MARKUP)],
  ];
  for (const call of calls) assert.equal(run(...call).status, 0, call[0]);
  const { page, faults } = await open(context, `${link}changes/demo`, { viewport: { width: 360, height: 700 } });
  const log = await page.getByRole("link", { name: "Log", exact: true }).getAttribute("href");
  for (const address of [link, `${link}decisions`, `${link}changes/demo`, new URL(log, link).href]) {
    await page.goto(address);
    assert.ok((await page.locator("main").textContent()).includes("<script>window.pwned=1</script>"), address);
    assert.equal(await page.locator("main :is(img, script, #injected, [href^=javascript])").count(), 0, address);
    assert.deepEqual(await page.evaluate(() => [window.pwned, document.documentElement.scrollWidth]), [undefined, 360]);
  }
  assert.deepEqual(faults, []);
});

test("a request without the token, or with a foreign Host, is refused", async (context) => {
  const { root, run } = scratch(context);
  run("start", "demo");
  const link = await serve(context, root);
  const { page } = await open(context, link);
  assert.equal((await page.goto(new URL(link).origin)).status(), 403);
  const [response] = await once(get(link, { headers: { host: "rebound.example" } }), "response");
  assert.equal(response.resume().statusCode, 403);
});
