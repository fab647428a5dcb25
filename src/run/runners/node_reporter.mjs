// A reporter for `node --test` that prints nothing, and writes each result beside this file.
import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

// A test that runs `node --test` itself must get the options that the project set, not ours.
process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS ?? "").replace(/ *--test-reporter=\S*node_reporter\.mjs.*/, "");

const results = new URL(`results-${process.pid}`, import.meta.url);

/** @param {AsyncIterable<{type: string, data: any}>} events */
export default async function* report(events) {
  const [titlesByFile, errorsByFile] = [new Map(), new Map()];
  let lines = "";
  for await (const { type, data } of events) {
    const file = data?.file ? absolute(data.file) : "";
    const titles = titlesByFile.get(file) ?? [];
    if (type === "test:start") {
      titlesByFile.set(file, [...titles.slice(0, data.nesting), data.name]);
    } else if (type === "test:stderr") {
      errorsByFile.set(file, ((errorsByFile.get(file) ?? "") + data.message).slice(0, 20000));
    } else if (type === "test:pass" || type === "test:fail") {
      const result = describe(type === "test:pass", data, file, titles, errorsByFile.get(file) ?? "");
      lines += result ? `${JSON.stringify(result)}\n` : "";
    }
    if (lines.length > 65536) {
      appendFileSync(results, lines);
      lines = "";
    }
  }
  appendFileSync(results, lines);
  yield "";
}

/** @param {string} file A URL, a full path or a relative one, by the event and the version of Node. */
function absolute(file) {
  return resolve(file.startsWith("file:") ? fileURLToPath(file) : file);
}

/**
 * @param {boolean} passed
 * @param {any} data Its shape differs between versions of Node.
 * @param {string} file
 * @param {string[]} titles
 * @param {string} printed
 */
function describe(passed, data, file, titles, printed) {
  const failure = data.details?.error;
  const isFile = data.nesting === 0 && file.replaceAll("\\", "/").endsWith(data.name.replaceAll("\\", "/")) && (data.line ?? 1) === 1;
  if (isFile) {
    // A file that reports no test is itself the test.
    const message = printed.match(/^\w*Error\b.*/m)?.[0] ?? printed;
    return passed ? { file, titles: [], outcome: "passed" } : { file, titles: [], outcome: "didNotLoad", message, trace: printed };
  }
  if (data.details?.type === "suite" && (passed || failure?.failureType === "subtestsFailed") && !data.skip) {
    return null;
  }
  const test = { file, line: data.line, titles: [...titles.slice(0, data.nesting), data.name] };
  if (data.skip || data.todo) {
    return { ...test, outcome: passed ? "skipped" : "expectedFailure" };
  }
  if (passed) {
    return { ...test, outcome: "passed" };
  }
  const cause = failure?.cause ?? failure;
  const [kind, message] = [String(cause?.name ?? ""), String(cause?.message ?? cause)];
  return { ...test, outcome: "failed", kind, message: kind ? `${kind}: ${message}` : message, trace: String(cause?.stack ?? "") };
}
