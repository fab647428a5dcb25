// The person keeps their place and their words.
import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { inBrowsers } from "./browser.js";
import { answer, answers, asking, awaitingApproval, done, SPEC, shop } from "./projects.js";

const note = (page) => page.locator("[name=note]");
const send = (page) => page.getByRole("button", { name: "Send" }).click();

async function isInView(part) {
  await part.waitFor();
  const { y, height } = await part.boundingBox();
  return y >= 0 && y + height <= part.page().viewportSize().height + 1;
}

inBrowsers(
  "a draft survives a reload, a detour, a missing document, a broken setting and a restart",
  async (project) => {
    shop(project);
    awaitingApproval(project);
    const { server, link } = await project.serve();
    const page = await project.open(`${link}decisions`);
    await page.getByRole("radio", { name: "Revise" }).check();
    await note(page).fill("Half a thought");
    const isKept = async () => {
      await page.locator("form.question:not([data-gone]) :checked").waitFor();
      assert.deepEqual(
        [await note(page).inputValue(), await page.locator(":checked").inputValue()],
        ["Half a thought", "revise"],
      );
    };
    await page.reload();
    await isKept();
    await page.getByRole("link", { name: "Overview" }).click();
    await page.getByRole("link", { name: "Answer" }).click();
    await isKept();
    for (const reloads of [false, true]) {
      rmSync(join(project.root, ".steprail/changes/tips/spec.md"));
      await page.getByText("no longer open").waitFor();
      if (reloads) await page.reload();
      project.write(".steprail/changes/tips/spec.md", SPEC);
      await isKept();
    }
    project.write(".steprail/config.toml", "checks = ");
    await page.locator(".fault").getByText("config.toml").waitFor();
    await isKept();
    project.git("checkout", ".");
    server.kill();
    await once(server, "exit");
    await page.goto(`${(await project.serve()).link}decisions`);
    await isKept();
  },
);

inBrowsers("an open section stays open when its stage ends, and the next one opens", async (project) => {
  shop(project);
  awaitingApproval(project);
  const page = await project.open(`${(await project.serve()).link}changes/tips`);
  answer(project, "approve");
  await page.locator("details[data-key=build] [aria-current=step]").waitFor();
  assert.equal(await page.locator("details[data-key=prep][open]").count(), 1);
});

inBrowsers(
  "an answer is confirmed for good, and the tab that loses a race is told and keeps its note",
  async (project) => {
    asking(project, "login");
    const { link } = await project.serve();
    const tabs = [
      await project.open(`${link}decisions`),
      await project.open(`${link}decisions`),
      await project.open(`${link}decisions`),
    ];
    for (const [at, tab] of tabs.entries()) {
      await tab.bringToFront();
      await tab.getByRole("radio", { name: "Database row" }).check();
      await note(tab).fill(`From tab ${at}`);
    }
    const [winner, sender, watcher] = tabs;
    await sender.evaluate(() => Object.defineProperty(document, "hidden", { value: true }));
    await winner.bringToFront();
    await send(winner);
    await winner.getByText("Sent: Database row").waitFor();
    await sender.bringToFront();
    await send(sender);
    await sender.getByText("Not sent: this question was answered elsewhere").waitFor();
    await watcher.bringToFront();
    await watcher.getByText("no longer open").waitFor();
    assert.deepEqual([await note(sender).inputValue(), await note(watcher).inputValue()], ["From tab 1", "From tab 2"]);
    assert.deepEqual(
      answers(project, "login").map(({ note }) => note),
      ["From tab 0"],
    );
    await winner.bringToFront();
    assert.ok(await winner.getByText("Sent: Database row").isVisible());
    await winner.reload();
    assert.match(await winner.locator("main").innerText(), /Database row[\s\S]*From tab 0/);
  },
);

inBrowsers("a hung or stopped server is said beside Send, and in view from anywhere", async (project) => {
  shop(project);
  awaitingApproval(project);
  const { server, link } = await project.serve();
  const page = await project.open(`${link}decisions`);
  for (const [signal, said] of [
    ["SIGSTOP", "does not reply"],
    ["SIGKILL", "has stopped"],
  ]) {
    server.kill(signal);
    await page.locator(".actions").getByText(said).waitFor();
    for (const y of [0, 900, 99_999]) {
      await page.evaluate((y) => scrollTo(0, y), y);
      assert.ok(await isInView(page.locator(".banner").getByText(said)));
    }
    server.kill("SIGCONT");
    if (signal === "SIGSTOP") await page.locator(".banner").getByText(said).waitFor({ state: "hidden" });
  }
});

inBrowsers(
  "the server outlasts its idle time under a hidden tab, and its orderly end is no failure",
  async (project) => {
    asking(project, "login");
    project.run("config", "set", "page.idle", "4");
    const page = await project.open("about:blank");
    const { server, link } = await project.serve("--until-answered");
    const ended = once(server, "exit");
    await page.goto(`${link}decisions`);
    await page.evaluate(() => Object.defineProperty(document, "hidden", { value: true }));
    await page.waitForTimeout(6000);
    assert.equal(server.exitCode, null);
    await page.getByRole("radio", { name: "Database row" }).check();
    await send(page);
    await ended;
    await page.waitForTimeout(1000);
    assert.match(await page.locator("body").innerText(), /Sent: Database row[\s\S]*All is answered/);
    assert.doesNotMatch(await page.locator("body").innerText(), /stopped|not reply/);
  },
);

inBrowsers("what the person says reaches the agent: a stop, and a note on the way on", async (project) => {
  shop(project);
  project.run("start", "tips", "--flow", "quick");
  project.write("lib.sh", "sum=4\ntax=1\n");
  project.run("run", "--blocked", "The sum is unclear");
  const page = await project.open(`${(await project.serve()).link}decisions`);
  for (const [choice, words, told] of [
    ["Stop here", "Wait for Monday", /said to stop[\s\S]*Wait for Monday/],
    ["Try again", "It is three", /It is three/],
  ]) {
    await page.getByRole("radio", { name: choice }).check();
    await note(page).fill(words);
    await send(page);
    await page.getByText(`Sent: ${choice}`).waitFor();
    await page.waitForFunction(() => document.querySelector("form[data-gone], .send:enabled"));
    assert.match(project.run("run").stdout, told);
    assert.doesNotMatch(project.run("run").stdout, /Ask, then relay/);
  }
  done(project, 3);
});
