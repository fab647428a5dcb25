// Changes at the points where a person looks at them.
import assert from "node:assert/strict";

export const SPEC = `## Goal\nLet people tip\n## Approach\n${"A paragraph of the approach.\n\n".repeat(60)}## Acceptance\n- A tip is added\n- [kept] The sum stays\n`;

const RUNNER = `{ echo '<testsuite>'
for test in tests/*.sh; do
  said=$(sh "$test") && result= || { result="<failure message='$said'/>"; echo "FAILED $test: $said" >&2; }
  echo "<testcase name='$(basename "$test" .sh)' file='$test'>$result</testcase>"
done
echo '</testsuite>'; } > report.xml
`;

export const expecting = (name, value) =>
  `. ./lib.sh\n[ "$${name}" = ${value} ] || { echo "${name} is not ${value}"; exit 1; }\n`;

/** A project whose tests are shell scripts. */
export function shop({ git, write }, settings = "") {
  write(
    ".steprail/config.toml",
    `${settings}\npage.start = false\n[commands]\ntest = { run = "sh run.sh", report = "report.xml" }\n`,
  );
  write(".gitignore", "report.xml\n");
  write("run.sh", RUNNER);
  write("lib.sh", "sum=3\ntax=1\n");
  write("tests/sum.sh", expecting("sum", 3));
  write("tests/tax.sh", expecting("tax", 1));
  git("add", "--all");
  git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--quiet", "-m", "Start");
}

export function done({ run }, status, ...options) {
  const ran = run("run", "--done", "--output", "What I did", ...options);
  assert.equal(ran.status, status, ran.stdout + ran.stderr);
  return ran.stdout;
}

export function awaitingApproval(project, name = "tips", spec = SPEC) {
  project.run("start", name, "--goal", "Let people tip");
  project.write(`.steprail/changes/${name}/spec.md`, spec);
  project.write(`.steprail/changes/${name}/plan.md`, "- [ ] Add tips\n");
  done(project, 0);
  done(project, 0);
}

export function answer({ run }, value) {
  const { id } = JSON.parse(run("status", "--json").stdout).questions[0];
  assert.equal(run("answer", String(id), value, "--note", "Yes").status, 0);
}

/** A feature that has added a tested tip and changed the tax, and now asks about that test. */
export function awaitingReview(project) {
  awaitingApproval(project);
  answer(project, "approve");
  project.write("lib.sh", "sum=3\ntax=2\ntip=1\n");
  project.write("tests/tip.sh", expecting("tip", 1));
  project.write("tests/tax.sh", expecting("tax", 2));
  done(project, 0, "--tests-changed", "The tax went up");
  done(project, 0, "--test", "1=tip", "--test", "2=sum");
  done(project, 4);
}

export function question(id, text = "") {
  const options = [
    { value: "cookie", label: `Signed cookie${text}`, score: 85, pros: [`Simple${text}`], cons: [`Size${text}`] },
    { value: "db", label: "Database row" },
  ];
  const location = { file: "spec.txt", start: 2, end: 2 };
  const item = { id, title: `Where do tokens live?${text}`, context: text, location, options, recommend: "cookie" };
  return JSON.stringify({ task: `Add login${text}`, items: [item] });
}

export function asking({ run, write }, ...names) {
  write("spec.txt", "one\ntwo\nthree\n");
  run("config", "set", "page.start", "false");
  for (const name of names) {
    run("start", name);
    assert.equal(run("decide", question(1)).status, 0);
  }
}

export function answers({ run }, change) {
  return JSON.parse(run("log", "--json", "--change", change).stdout).events.filter(({ event }) => event === "answered");
}
