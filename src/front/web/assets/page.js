// Keeps the page live, and sends answers. The server renders every view, and this only swaps in what differs.

const POLL_MILLISECONDS = 400;
const root = document.documentElement;
const clock = new Intl.DateTimeFormat(root.lang === "en" ? undefined : root.lang, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
});
let version = "";

/** @param {Document} page */
function localiseTimes(page) {
  for (const time of page.querySelectorAll("time")) time.textContent = clock.format(new Date(time.dateTime));
}

/** @param {Node} node */
function keyOf(node) {
  return node instanceof Element ? `${node.nodeName} ${node.getAttribute("data-key") ?? ""}` : node.nodeName;
}

/**
 * Makes `shown` match `fresh`. Nodes are kept where they can be, and with them focus, typed text and open sections.
 * @param {Node} shown
 * @param {Node} fresh
 */
function morph(shown, fresh) {
  if (shown.isEqualNode(fresh) || shown instanceof HTMLOutputElement) return;
  if (!(shown instanceof Element && fresh instanceof Element)) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  /** @type {Map<string, ChildNode[]>} */
  const spare = Map.groupBy(shown.childNodes, keyOf);
  const pairs = [...fresh.childNodes].map((child) => ({ child, kept: spare.get(keyOf(child))?.shift() }));
  for (const unused of [...spare.values()].flat()) unused.remove();
  let place = shown.firstChild;
  for (const { child, kept } of pairs) {
    if (kept) morph(kept, child);
    if (kept === place) place = kept.nextSibling;
    else shown.insertBefore(kept ?? child, place);
  }
}

async function refresh() {
  const response = await fetch(location.pathname, { headers: version ? { "If-None-Match": version } : {} });
  if (response.status === 304) return;
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  version = response.headers.get("ETag") ?? "";
  // A fault, such as a half-saved config, must not take a half-typed note with it.
  if (!fresh.querySelector("header") && [...document.querySelectorAll("textarea")].some((note) => note.value)) return;
  localiseTimes(fresh);
  document.title = fresh.title;
  root.lang = fresh.documentElement.lang;
  morph(document.body, fresh.body);
}

async function follow() {
  if (!document.hidden) {
    const isLive = await refresh().then(
      () => true,
      () => false,
    );
    root.classList.toggle("offline", !isLive);
  }
  setTimeout(follow, POLL_MILLISECONDS);
}

/** @param {HTMLFormElement} form */
async function send(form) {
  const { change, question, shown } = form.dataset;
  const body = JSON.stringify({ change, question, shown, ...Object.fromEntries(new FormData(form)) });
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`${root.dataset.base}answer`, { method: "POST", headers, body });
  const output = form.querySelector("output");
  if (output) output.value = response.ok ? "✓" : await response.text();
  if (!response.ok) return;
  await refresh();
  if (!form.isConnected) document.querySelector("input")?.focus();
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target instanceof HTMLFormElement) send(event.target).catch(() => root.classList.add("offline"));
});
localiseTimes(document);
follow();
