#!/usr/bin/env node
// Starts the binary in this platform's package.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const platform = `steprail-${process.platform}-${process.arch}`;

/** @returns {string} */
function find() {
  try {
    return require.resolve(`${platform}/bin/steprail${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`✗ ${platform}, which holds the binary, is not installed`);
    console.error("  Fix: Install steprail again with its optional dependencies, or build it with cargo.");
    return process.exit(1);
  }
}

/**
 * Points npm's link straight at the binary, so that later calls start no Node.
 * @param {string} link
 * @param {string} binary
 */
function bypass(link, binary) {
  try {
    if (!fs.lstatSync(link).isSymbolicLink() || fs.realpathSync(link) !== __filename) return;
    fs.symlinkSync(path.relative(fs.realpathSync(path.dirname(link)), binary), `${link}.${process.pid}`);
    fs.renameSync(`${link}.${process.pid}`, link);
  } catch {
    // An install that is read-only goes on working through this file.
  }
}

const [binary, link] = [find(), process.argv[1]];
if (link) bypass(link, binary);
// The binary gets Ctrl-C too, and decides what becomes of it.
process.on("SIGINT", () => {});
const { status, signal, error } = spawnSync(binary, process.argv.slice(2), { stdio: "inherit" });
if (error) console.error(`✗ cannot run ${binary}: ${error.message}`);
if (signal) process.removeAllListeners("SIGINT").kill(process.pid, signal);
process.exitCode = status ?? 1;
