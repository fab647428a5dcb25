// The page as a whole: it is live, it keeps text as text, and everybody can use it.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { promisify } from "node:util";
import axe from "axe-core";
import { inBrowsers } from "./browser.js";
import { answer, asking, awaitingApproval, awaitingReview, done, question, shop } from "./projects.js";

const MARKUP = `<img src=x onerror="window.pwned=1"><script>window.pwned=1</script>"'><b id=injected>`;

inBrowsers(
  "an agent asks, a person picks by keyboard and adds a note, and the agent has it",
  async ({ root, run, write, open }) => {
    write("spec.txt", "one\ntwo\nthree\n");
    run("start", "login");
    const { link } = JSON.parse(run("decide", question(1), "--json").stdout);
    const waiting = promisify(execFile)("steprail", ["decide", "result", "--wait"], { cwd: root });
    const page = await open(link);
    assert.equal(await page.locator(".marked").innerText(), "2two\n");
    assert.equal(await page.locator("input:checked").count(), 0);
    assert.match(await page.locator(".option").first().innerText(), /Recommended/);

    await page.getByRole("radio").first().focus();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Tab");
    await page.keyboard.type("我们已有");
    run("start", "earlier");
    run("decide", question(2));
    await page.locator("form.question").nth(1).waitFor();
    await page.keyboard.type(" a database");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");

    const expected = { decisions: [{ id: 1, chosen: "db", note: "我们已有 a database" }] };
    assert.deepEqual(JSON.parse((await waiting).stdout), expected);
  },
);

inBrowsers(
  "a --done shows up live, and an edited document asks for the choice anew",
  async ({ run, write, serve, open }) => {
    run("start", "login");
    const { link } = await serve();
    const page = await open(`${link}changes/login`);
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
    await page.locator("[name=note]").fill("Half a thought");
    write(".steprail/changes/login/plan.md", "- [ ] A task slipped in\n");
    await page.getByText("A task slipped in").first().waitFor();
    assert.equal(await page.locator("input:checked").count(), 0);
    assert.equal(await page.locator("[name=note]").inputValue(), "Half a thought");
    await page.getByRole("radio", { name: "Approve" }).check();
    await page.getByRole("checkbox").check();
    await page.getByRole("button", { name: "Send" }).click();
    await page.getByText("Nothing is waiting").waitFor();
    assert.equal(JSON.parse(run("status", "--json").stdout).currentStage, "build");
  },
);

inBrowsers("markup in every text field stays text, at phone width too", async ({ run, write, serve, open }) => {
  write("spec.txt", `one\n${MARKUP}\n`);
  write(".steprail/config.toml", `[commands]\ntest = ${JSON.stringify(`cat spec.txt # ${MARKUP}`)}\n`);
  const steps = `{ id = "one", name = ${JSON.stringify(MARKUP)}, prompt = "p", checks = [{ command = "test" }, { changed = "**" }] },
    { id = "two", name = "Two", prompt = "p", checks = [{ approved = "d.md" }] }`;
  write(".steprail/stages/work.toml", `title = ${JSON.stringify(MARKUP)}\nsteps = [${steps}]\n`);
  const links = "[a](javascript:window.pwned=1) ![b](https://example.com/b.png) <javascript:x>";
  write(
    ".steprail/changes/demo/d.md",
    `---\nkey: ${MARKUP}\n---\n# ${MARKUP}\n\n${MARKUP}\n\n${links}\n\n|a|\n|:-:|\n|b|\n`,
  );
  const { link } = await serve();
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
  const page = await open(`${link}changes/demo`);
  await page.setViewportSize({ width: 360, height: 700 });
  const log = await page.locator("a.log").first().getAttribute("href");
  for (const address of [link, `${link}decisions`, `${link}changes/demo`, new URL(log, link).href]) {
    await page.goto(address);
    assert.ok((await page.locator("main").textContent()).includes("<script>window.pwned=1</script>"), address);
    assert.equal(await page.locator("main :is(img, script, #injected, [href^=javascript])").count(), 0, address);
    assert.deepEqual(await page.evaluate(() => [window.pwned, document.documentElement.scrollWidth <= 360]), [
      undefined,
      true,
    ]);
  }
});

inBrowsers("a request without the token, or with a foreign Host, is refused", async ({ run, serve, open }) => {
  run("start", "demo");
  const { link } = await serve();
  const page = await open(link);
  assert.equal((await page.goto(new URL(link).origin)).status(), 403);
  const [response] = await once(get(link, { headers: { host: "rebound.example" } }), "response");
  assert.equal(response.resume().statusCode, 403);
});

inBrowsers(
  "a reviewer goes from the verdict to a failure, the old test and the diff, and comments on a line",
  async (project) => {
    shop(project);
    awaitingReview(project);
    const page = await project.open(`${(await project.serve()).link}decisions`);
    assert.match(await page.locator(".sides").innerText(), /= 1 \].*\s+.*= 2 \]/);
    answer(project, "accept");
    await page.locator(".question").getByRole("link", { name: "tips" }).click();
    await page.getByText("tips is proved").waitFor();
    await page
      .getByRole("row", { name: /A tip is added/ })
      .locator("summary")
      .click();
    await page.getByText("tip is not 1").waitFor();
    assert.match(await page.locator("#changed-tests").innerText(), /The tax went up[\s\S]*= 1 \][\s\S]*= 2 \]/);
    await page.getByRole("link", { name: "lib.sh" }).click();
    await page.locator(".added [data-line='3']").click();
    await page.keyboard.type("Name it gratuity");
    await page.getByRole("button", { name: "Add" }).click();
    await page.getByRole("link", { name: "Back to tips" }).click();
    await page.getByText("lib.sh:3").waitFor();
    await page.getByRole("button", { name: "Revise" }).click();
    await page.getByText("Sent: Revise").waitFor();
    assert.match(project.run("run").stdout, /Wave[\s\S]*Reopened: lib\.sh:3: Name it gratuity/i);
  },
);

inBrowsers("a long log opens at its first failure, with its title and the way back in view", async (project) => {
  project.run("config", "set", "commands.test", "seq 9000; echo FAILED test_tip; seq 90000; exit 1");
  project.run("start", "tips", "--flow", "quick");
  project.write("lib.sh", "tip=1");
  done(project, 3);
  const page = await project.open(`${(await project.serve()).link}changes/tips`);
  await page.locator("a.log").click();
  await page.waitForFunction(() => scrollY > 0);
  for (const part of [
    page.getByText("FAILED test_tip"),
    page.getByRole("heading", { name: "Log of test" }),
    page.getByText("Back to tips"),
  ]) {
    const { y } = await part.boundingBox();
    assert.ok(y >= 0 && y < 720, String(y));
  }
});

inBrowsers("no view breaks a rule of accessibility, light or dark", async (project) => {
  shop(project);
  awaitingReview(project);
  awaitingApproval(project, "fees");
  asking(project, "login");
  project.run("start", "later", "--needs", "login");
  project.run("start", "stuck", "--flow", "quick");
  project.write("lib.sh", "sum=4\ntax=2\ntip=1\n");
  done(project, 3);
  const { link } = await project.serve();
  const page = await project.open(`${link}changes/stuck`);
  const log = await page.locator("a.log").first().getAttribute("href");
  for (const view of [
    "",
    "decisions",
    "changes/tips",
    "changes/stuck",
    "changes/tips/diff?file=lib.sh",
    log,
    "changes/none",
  ]) {
    await page.goto(new URL(view, link).href);
    await page.evaluate(axe.source);
    for (const scheme of ["light", "dark"]) {
      const faults = await page.evaluate(async (scheme) => {
        document.documentElement.style.colorScheme = scheme;
        for (const section of document.querySelectorAll("details")) section.open = true;
        const { violations } = await window.axe.run({ preload: false });
        return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
      }, scheme);
      assert.deepEqual(faults, [], `${view}, ${scheme}`);
    }
  }
});
