// Brings what is shown in line with what the server sent, and leaves alone what the person is reading or typing.

/** @param {Node} node */
function keyOf(node) {
  return node instanceof Element ? `${node.nodeName} ${node.getAttribute("data-key") ?? ""}` : node.nodeName;
}

/**
 * A section is opened when its turn comes, and only the person closes one.
 * @param {Element} shown
 * @param {Element} fresh
 */
function copyAttributes(shown, fresh) {
  if (fresh.hasAttribute("data-due") && !shown.hasAttribute("data-due")) shown.setAttribute("open", "");
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
}

/**
 * Nodes are kept where they can be, and with them focus and typed text. An element with `data-own` is the script's.
 * One with `data-keeps` never loses or moves a child: it marks one that is gone, and puts a new one last.
 * @param {Node} shown
 * @param {Node} fresh
 */
export function morph(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (!(shown instanceof Element && fresh instanceof Element)) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }
  if (shown.hasAttribute("data-own") && fresh.hasAttribute("data-own")) return;
  copyAttributes(shown, fresh);
  /** @type {Map<string, ChildNode[]>} */
  const spare = Map.groupBy(shown.childNodes, keyOf);
  const pairs = [...fresh.childNodes].map((child) => ({ child, kept: spare.get(keyOf(child))?.shift() }));
  const keeps = shown.hasAttribute("data-keeps");
  for (const unused of [...spare.values()].flat()) {
    if (keeps && unused instanceof Element) unused.setAttribute("data-gone", "");
    else unused.remove();
  }
  let place = keeps ? null : shown.firstChild;
  for (const { child, kept } of pairs) {
    if (kept) morph(kept, child);
    if (kept === place) place = kept.nextSibling;
    else if (!(keeps && kept)) shown.insertBefore(kept ?? child, place);
  }
}
