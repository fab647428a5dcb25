// Keeps the page live. The server renders every view, and this only swaps in what differs.
import { beginComment, endComment, showComments } from "./comments.js";
import { firstSeen, keepDraft, send, tendForms } from "./forms.js";
import { morph } from "./morph.js";

const POLL_MILLISECONDS = 400;
const HUNG_MILLISECONDS = 3000;
const root = document.documentElement;
const clock = new Intl.DateTimeFormat(root.lang === "en" ? undefined : root.lang, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
});
let version = "";
let [latestRequest, latestShown] = [0, 0];

/** @param {Document} page */
function localiseTimes(page) {
  for (const time of page.querySelectorAll("time")) time.textContent = clock.format(new Date(time.dateTime));
}

async function refresh() {
  const [address, request] = [new URL(location.href), ++latestRequest];
  if (firstSeen()) address.searchParams.set("seen", firstSeen());
  const response = await fetch(address, { headers: version ? { "If-None-Match": version } : {} });
  if (!response.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  // A slow reply must not undo a later one.
  if (request < latestShown) return;
  latestShown = request;
  version = response.headers.get("ETag") ?? "";
  // A fault, such as a half-saved config, takes nothing away that the person is reading.
  const fault = document.querySelector("header") && fresh.querySelector("[data-fault]");
  document.querySelector(".fault")?.replaceChildren(fault?.textContent ?? "");
  if (fault) return;
  localiseTimes(fresh);
  document.title = fresh.title;
  root.lang = fresh.documentElement.lang;
  morph(document.body, fresh.body);
  tendForms();
  showComments();
}

async function follow() {
  if (!document.hidden) await refresh().catch(() => {});
  setTimeout(follow, POLL_MILLISECONDS);
}

/** It goes on in a hidden tab, which keeps the server from idling out. */
async function feelPulse() {
  try {
    const response = await fetch(`${root.dataset.base}pulse`, { signal: AbortSignal.timeout(HUNG_MILLISECONDS) });
    if (!response.ok) throw new Error(response.statusText);
    root.dataset.link = await response.text();
  } catch (error) {
    const isHung = error instanceof DOMException && error.name === "TimeoutError";
    if (root.dataset.link !== "ended") root.dataset.link = isHung ? "hung" : "stopped";
  }
  setTimeout(feelPulse, POLL_MILLISECONDS);
}

document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement)) return;
  if (event.target.method === "dialog") return endComment(event.target, event.submitter);
  event.preventDefault();
  send(event.target, refresh);
});
document.addEventListener("input", ({ target }) => {
  const form = target instanceof Element ? target.closest("form[data-key]") : null;
  if (form instanceof HTMLFormElement) keepDraft(form);
});
document.addEventListener("click", beginComment);
addEventListener("storage", showComments);
localiseTimes(document);
tendForms();
showComments();
document.querySelector("[data-start]")?.scrollIntoView({ block: "center" });
follow();
feelPulse();
