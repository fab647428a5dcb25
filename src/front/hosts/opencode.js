// Written by `steprail init --hooks`. It passes OpenCode's events to `steprail hook`.
import { execFile } from "node:child_process";

/**
 * Resolves to the hook's message, or to "" where it has none or steprail is not installed.
 * @param {string} moment
 * @param {object} input
 * @returns {Promise<string>}
 */
function hook(moment, input) {
  return new Promise((resolve) => {
    const child = execFile("steprail", ["hook", "opencode", moment], { timeout: 10000 }, (error, reply) => {
      resolve(error || !reply ? "" : JSON.parse(reply));
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(input));
  });
}

/** @param {{ client: any, directory: string }} host */
export const Steprail = async ({ client, directory: cwd }) => {
  /** Each session's resume view. It is kept until compaction, so that the system prompt stays cacheable. */
  const views = new Map();
  const interrupted = new Set();
  /** @param {string} id */
  const isSubagent = async (id) => Boolean((await client.session.get({ path: { id } })).data?.parentID);
  return {
    /** @type {(input: { sessionID?: string }, output: { system: string[] }) => Promise<void>} */
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (sessionID && !views.has(sessionID)) {
        views.set(sessionID, (await isSubagent(sessionID)) ? "" : await hook("start", { cwd }));
      }
      if (views.get(sessionID)) output.system.push(views.get(sessionID));
    },
    /** @type {(input: { tool: string }, output: { args: object }) => Promise<void>} */
    "tool.execute.before": async ({ tool }, { args }) => {
      const refusal = await hook("edit", { cwd, tool_name: tool, tool_input: args });
      if (refusal) throw new Error(refusal);
    },
    /** @type {(input: { event: { type: string, properties: { sessionID: string } } }) => Promise<void>} */
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (type === "session.compacted") views.delete(id);
      if (type === "session.error") interrupted.add(id);
      if (type !== "session.idle" || interrupted.delete(id) || (await isSubagent(id))) return;
      const text = await hook("stop", { cwd, session_id: id });
      if (text) await client.session.prompt({ path: { id }, body: { parts: [{ type: "text", text }] } });
    },
  };
};
