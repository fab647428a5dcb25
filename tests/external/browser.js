// A test of the page, in headless Chromium and in Firefox.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import { chromium, firefox } from "playwright-core";
import { scratch } from "./scratch.js";

const OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
const QUIET = {
  "network.proxy.type": 0,
  "network.dns.disabled": true,
  "network.captive-portal-service.enabled": false,
};

const found = (variable, program) =>
  process.env[variable] ?? execFileSync("which", [program], { encoding: "utf8" }).trim();
// Playwright is held at 1.64: later ones send `emulation.setMediaFeaturesOverride`, which Firefox lacks as of 157.
const LAUNCHERS = {
  Chromium: () => chromium.launch({ executablePath: found("CHROMIUM", "chromium"), args: OFFLINE }),
  Firefox: () =>
    firefox.launch({
      channel: "moz-firefox",
      executablePath: found("FIREFOX", "firefox-esr"),
      firefoxUserPrefs: QUIET,
    }),
};
const running = {};
after(() => Promise.all(Object.values(running).map(async (browser) => (await browser).close())));

/** The body gets a scratch project, with `serve` to start its server and `open` for a new tab. */
export function inBrowsers(name, body) {
  for (const browser of Object.keys(LAUNCHERS)) {
    test(`${name} (${browser})`, async (context) => {
      running[browser] ??= LAUNCHERS[browser]();
      const profile = await (await running[browser]).newContext();
      profile.setDefaultTimeout(20_000);
      const [project, faults] = [scratch(context), []];
      const servers = [];
      async function serve(...options) {
        const server = spawn("steprail", ["ui", ...options], { cwd: project.root });
        servers.push(server);
        return { server, link: String((await once(server.stdout, "data"))[0]).trim() };
      }
      async function open(link) {
        const page = await profile.newPage();
        page.on("pageerror", (error) => faults.push(error.message));
        page.on("console", (message) => /Content.Security/.test(message.text()) && faults.push(message.text()));
        page.on("request", (request) => !request.url().startsWith("http://127.0.0.1:") && faults.push(request.url()));
        await page.goto(link);
        return page;
      }
      try {
        await body({ ...project, serve, open, context });
      } finally {
        await profile.close();
        for (const server of servers) server.kill("SIGKILL");
      }
      if (faults.length) throw new Error(faults.join("\n"));
    });
  }
}
