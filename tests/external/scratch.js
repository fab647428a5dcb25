// A scratch git project, driven through the `steprail` on the PATH.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export function scratch(context) {
  const root = mkdtempSync(join(tmpdir(), "steprail-"));
  context.after(() => rmSync(root, { recursive: true, force: true }));
  execFileSync("git", ["init", "--quiet"], { cwd: root });
  return {
    root,
    run: (...words) => spawnSync("steprail", words, { cwd: root, encoding: "utf8" }),
    git: (...words) => execFileSync("git", words, { cwd: root, stdio: "pipe" }),
    write(file, content) {
      mkdirSync(dirname(join(root, file)), { recursive: true });
      writeFileSync(join(root, file), content);
    },
  };
}
