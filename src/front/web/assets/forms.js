// The forms that send something. Each keeps its own draft, and stays where it is once it has had its day.
import { commentsOn, setComments } from "./comments.js";
import { keep, recall } from "./storage.js";

const PATIENCE_MILLISECONDS = 20_000;
const MOST_WATCHED = 100;

/** @type {WeakMap<HTMLFormElement, {seen?: string, isGone?: boolean, isSending?: boolean, wasSent?: boolean}>} */
const states = new WeakMap();

/** @returns {HTMLFormElement[]} */
function forms() {
  return [...document.forms].filter((form) => form.dataset.key);
}

/**
 * @param {HTMLFormElement} form
 * @param {string} text
 * @param {boolean} isGood
 */
function say(form, text, isGood) {
  const output = form.querySelector("output");
  output?.classList.toggle("sent", isGood);
  output?.replaceChildren(text);
}

/** @param {HTMLFormElement} form */
export function keepDraft(form) {
  const { note, value } = Object.fromEntries(new FormData(form));
  keep(form.dataset.key ?? "", { note, value, shown: form.dataset.shown, seen: states.get(form)?.seen });
}

/**
 * A choice comes back only for the very text that it was made on.
 * @param {HTMLFormElement} form
 */
function takeUp(form) {
  const draft = recall(form.dataset.key ?? "") ?? {};
  states.set(form, { seen: draft.seen ?? form.dataset.shown });
  for (const note of form.querySelectorAll("textarea")) note.value = draft.note ?? "";
  for (const option of form.querySelectorAll("input")) {
    option.checked = option.type === "radio" && option.value === draft.value && draft.shown === form.dataset.shown;
  }
  keepDraft(form);
}

/** To be called whenever the page has changed. */
export function tendForms() {
  for (const form of forms()) {
    if (!states.has(form)) takeUp(form);
    const [state, isGone] = [states.get(form) ?? {}, form.hasAttribute("data-gone")];
    if (!state.isSending && !state.wasSent && isGone !== Boolean(state.isGone)) {
      say(form, isGone ? (document.querySelector("main")?.dataset.closed ?? "") : "", false);
      state.isGone = isGone;
    }
    for (const control of form.querySelectorAll("fieldset, select, button")) {
      control.toggleAttribute("disabled", isGone || Boolean(state.isSending));
    }
    for (const note of form.querySelectorAll("textarea")) note.readOnly = isGone;
  }
}

/** For the server to show what has changed in each card since the person first saw it. */
export function firstSeen() {
  const open = forms().filter((form) => form.dataset.shown && !states.get(form)?.wasSent);
  // An address holds only so many, and those that have changed come first.
  const isSame = (/** @type {HTMLFormElement} */ form) => Number(states.get(form)?.seen === form.dataset.shown);
  const first = open.toSorted((a, b) => isSame(a) - isSame(b)).slice(0, MOST_WATCHED);
  return first.map((form) => `${form.dataset.key}-${states.get(form)?.seen}`).join(".");
}

/**
 * @param {HTMLFormElement} form
 * @param {() => Promise<void>} refresh
 */
export async function send(form, refresh) {
  const [state, { change, changeId, question, shown, key }] = [states.get(form), form.dataset];
  if (!state || state.isSending || form.hasAttribute("data-gone")) return;
  const fields = {
    change,
    question,
    shown,
    seen: state.seen,
    comments: commentsOn(changeId),
    ...Object.fromEntries(new FormData(form)),
  };
  const chosen = (form.querySelector(".option:has(:checked) b") ?? form.querySelector(".send"))?.textContent ?? "";
  Object.assign(state, { isSending: true, wasSent: false });
  tendForms();
  try {
    const response = await fetch(`${document.documentElement.dataset.base}answer`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(fields),
      signal: AbortSignal.timeout(PATIENCE_MILLISECONDS),
    });
    const said = response.status === 403 ? "" : await response.text();
    const confirmation = (document.querySelector("main")?.dataset.sent ?? "").replace("{0}", () => chosen);
    say(form, response.ok ? `${confirmation}\n${said}`.trim() : said, response.ok);
    state.wasSent = response.ok;
    if (response.ok) keep(key ?? "", undefined);
    await refresh().catch(() => {});
    if (response.ok) setComments(changeId, []);
    // It is still open, as after "Stop here".
    if (response.ok && !form.hasAttribute("data-gone")) {
      for (const option of form.querySelectorAll("input")) option.checked = false;
      for (const note of form.querySelectorAll("textarea")) note.value = "";
      state.wasSent = false;
    }
    state.isGone = form.hasAttribute("data-gone");
  } catch {
    // The line beside the button says that the server is stopped or hung.
    say(form, "", false);
  } finally {
    state.isSending = false;
    tendForms();
  }
}
