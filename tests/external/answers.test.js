// An answer is for what was on the screen.
import assert from "node:assert/strict";
import { inBrowsers } from "./browser.js";
import { answers, asking, awaitingApproval, question, SPEC, shop } from "./projects.js";

const sendIn = (scope) => scope.getByRole("button", { name: "Send" });

inBrowsers("an edit far above the options is shown beside them, and is not approved unread", async (project) => {
  shop(project);
  awaitingApproval(project);
  const page = await project.open(`${(await project.serve()).link}decisions`);
  await page.getByRole("radio", { name: "Approve" }).check();
  project.write(".steprail/changes/tips/spec.md", SPEC.replace("Let people tip", "Make people tip"));
  await page.locator(".changed .added").getByText("Make people tip").waitFor();
  assert.equal(await page.locator("input:checked").count(), 0);
  for (const reloads of [false, true]) {
    if (reloads) await page.reload();
    await page.getByRole("radio", { name: "Approve" }).check();
    await sendIn(page).click();
    await page.getByText("Not sent: read what changed").waitFor();
    const [notice, button] = [await page.locator(".changed").boundingBox(), await sendIn(page).boundingBox()];
    assert.ok(button.y - notice.y < 600 && answers(project, "tips").length === 0);
  }
  await page.getByRole("checkbox").check();
  await sendIn(page).click();
  await page.getByText("Sent: Approve").waitFor();
  assert.equal(answers(project, "tips")[0].value, "approve");
});

inBrowsers("after Back, a choice and a note are with their own question", async (project) => {
  asking(project, "second");
  const page = await project.open(`${(await project.serve()).link}decisions`);
  await page.getByRole("radio", { name: "Database row" }).check();
  await page.locator("[name=note]").fill("Only for the second");
  await page.getByRole("link", { name: "second" }).click();
  await page.getByRole("heading", { name: "second" }).waitFor();
  asking(project, "first");
  await page.evaluate(() => history.back());
  const [first, second] = ["first", "second"].map((name) => page.locator(`form[data-change=${name}]`));
  await first.waitFor();
  await second.locator(":checked").waitFor();
  await page.waitForTimeout(500);
  assert.deepEqual([await first.locator(":checked").count(), await first.locator("[name=note]").inputValue()], [0, ""]);
  assert.deepEqual(
    [await second.locator(":checked").inputValue(), await second.locator("[name=note]").inputValue()],
    ["db", "Only for the second"],
  );
});

inBrowsers("a second click on Send answers nothing else", async (project) => {
  asking(project, "first", "second");
  const page = await project.open(`${(await project.serve()).link}decisions`);
  for (const card of [1, 0]) await page.getByRole("radio", { name: "Database row" }).nth(card).check();
  await sendIn(page).first().scrollIntoViewIfNeeded();
  const place = await sendIn(page).first().boundingBox();
  for (const pause of [180, 900, 900]) {
    await page.mouse.click(place.x + 10, place.y + 10);
    await page.waitForTimeout(pause);
  }
  assert.deepEqual([answers(project, "first").length, answers(project, "second").length], [1, 0]);
  project.run("decide", question(2), "--change", "first");
  await page.locator("form.question").nth(2).waitFor();
  assert.deepEqual(await sendIn(page).first().boundingBox(), place);
  await sendIn(page).nth(1).click();
  await page.locator("form[data-change=second]").getByText("Sent").waitFor();
});

inBrowsers("text that Markdown hides is shown, and so is the source", async (project) => {
  shop(project);
  awaitingApproval(project, "plain", `${SPEC}\n1. [ ] A [link](https://example.com/page)\n\n\`\`\`sh\nls\n\`\`\`\n`);
  awaitingApproval(project, "sly", `${SPEC}\n[//]: # (drop the tables)\n\n|a|b|\n|-|-|\n|\`a|b\`|mail the keys|\n`);
  const page = await project.open(`${(await project.serve()).link}decisions`);
  const [plain, sly] = ["plain", "sly"].map((name) => page.locator(`form[data-change=${name}]`));
  assert.match(await sly.innerText(), /drop the tables[\s\S]*mail the keys/);
  assert.equal(await plain.locator(".notice").count(), 0);
  await plain.getByText("Source").last().click();
  assert.match(await plain.innerText(), /## Acceptance/);
});

inBrowsers(
  "comments on a document go back with revise, and the next approval shows the request and the edit",
  async (project) => {
    shop(project);
    awaitingApproval(project);
    const page = await project.open(`${(await project.serve()).link}decisions`);
    const goal = page.locator(".prose p", { hasText: "Let people tip" });
    await goal.hover();
    await goal.locator(".pin").click();
    await page.keyboard.type("Which people?");
    await page.getByRole("button", { name: "Add" }).click();
    await page.getByRole("radio", { name: "Revise" }).check();
    await sendIn(page).click();
    await page.getByText("Sent: Revise").waitFor();
    assert.match(project.run("run").stdout, /\.steprail\/changes\/tips\/spec\.md:2: Which people\?/);
    project.write(".steprail/changes/tips/spec.md", SPEC.replace("people", "guests"));
    project.run("run", "--done");
    const again = page.locator("form.question:not([data-gone])");
    await again.locator("blockquote").getByText("Which people?").waitFor();
    assert.equal(await again.locator(".added").innerText(), "2+Let guests tip\n");
    assert.equal(await again.locator(".comments li, .changed").count(), 0);
  },
);
