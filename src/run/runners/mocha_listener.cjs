// Listens to Mocha beside whichever reporter the project uses, and writes each result beside this file.
const { appendFileSync } = require("node:fs");
const { join } = require("node:path");

// A test that runs Mocha itself must not report here.
process.env.MOCHA_OPTIONS = (process.env.MOCHA_OPTIONS ?? "").replace(/ *--require \S*mocha_listener\.cjs\S*/, "");

/** @typedef {{file?: string, parent?: {file?: string}, titlePath(): string[]}} Test */

/** @param {import("node:events").EventEmitter} runner */
function listen(runner) {
  let lines = "";
  /** @type {(test: Test, outcome: string, error?: Error & {showDiff?: boolean, actual?: unknown}) => void} */
  const add = (test, outcome, error) => {
    const result = { file: test.file ?? test.parent?.file ?? "", titles: test.titlePath(), outcome };
    const kind = error?.showDiff || error?.actual !== undefined ? "Assertion" : String(error?.name);
    const cause = error && { kind, message: `${error.name}: ${error.message}`, trace: String(error.stack) };
    lines += `${JSON.stringify({ ...result, ...cause })}\n`;
  };
  runner.on("pass", (test) => add(test, "passed"));
  runner.on("pending", (test) => add(test, "skipped"));
  runner.on("fail", (test, error) => add(test, "failed", error));
  runner.once("end", () => appendFileSync(join(__dirname, `results-${process.pid}`), lines));
}

// Every runner announces its start, and this needs none of Mocha's own modules, which move between versions.
const events = require("node:events").prototype;
const emit = events.emit;
/** @type {(this: import("node:events").EventEmitter, event: string | symbol, ...rest: unknown[]) => boolean} */
events.emit = function (event, ...rest) {
  if (event === "start" && /Runner$/.test(this.constructor.name) && !process.env.MOCHA_WORKER_ID) {
    events.emit = emit;
    listen(this);
  }
  return emit.call(this, event, ...rest);
};
