// What the person has typed and not sent. It outlasts a reload, and a restart of the server on the same port.

const KEPT_MILLISECONDS = 30 * 24 * 60 * 60 * 1000;
const PREFIX = "steprail:";

/** @param {string} key */
export function recall(key) {
  return JSON.parse(localStorage.getItem(PREFIX + key) ?? "null")?.value;
}

/**
 * @param {string} key
 * @param {unknown} value Nothing, to forget it.
 */
export function keep(key, value) {
  if (value === undefined) localStorage.removeItem(PREFIX + key);
  else localStorage.setItem(PREFIX + key, JSON.stringify({ value, at: Date.now() }));
}

for (const key of Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) {
  if (Date.now() - JSON.parse(localStorage.getItem(key) ?? "{}").at > KEPT_MILLISECONDS) localStorage.removeItem(key);
}
