// Comments on lines. They are kept for their change, and go to the agent with the next thing that is sent for it.
import { keep, recall } from "./storage.js";

/** @typedef {{file: string, line: number, removed: boolean, text: string}} LineComment */

/** @type {{change: string, file: string, removed: boolean} | undefined} */
let target;

/**
 * @param {string | undefined} change
 * @returns {LineComment[]}
 */
export function commentsOn(change) {
  return recall(`comments:${change}`) ?? [];
}

/**
 * @param {string | undefined} change
 * @param {LineComment[]} comments
 */
export function setComments(change, comments) {
  keep(`comments:${change}`, comments.length ? comments : undefined);
  showComments();
}

/**
 * On a change's own pages, its form tells which it is.
 * @param {Element} element
 */
function changeOf(element) {
  return (
    (element.closest("[data-change-id]") ?? document.querySelector("[data-change-id]"))?.getAttribute(
      "data-change-id",
    ) ?? ""
  );
}

/**
 * @param {string} change
 * @param {LineComment} comment
 * @param {number} at
 */
function listed(change, { file, line, text }, at) {
  const place = Object.assign(document.createElement("code"), { textContent: `${file}:${line}` });
  const label = document.querySelector("main")?.dataset.remove;
  const remove = Object.assign(document.createElement("button"), {
    type: "button",
    className: "plain",
    textContent: label,
  });
  remove.addEventListener("click", () => setComments(change, commentsOn(change).toSpliced(at, 1)));
  const item = document.createElement("li");
  item.append(place, ` ${text} `, remove);
  return item;
}

export function showComments() {
  for (const list of document.querySelectorAll(".comments ul")) {
    const [change, shown] = [changeOf(list), JSON.stringify(commentsOn(changeOf(list)))];
    if (list.closest("[data-gone]") || list.getAttribute("data-own") === shown) continue;
    list.setAttribute("data-own", shown);
    list.replaceChildren(...commentsOn(change).map((comment, at) => listed(change, comment, at)));
  }
  for (const mark of document.querySelectorAll(".commented")) mark.classList.remove("commented");
  for (const source of document.querySelectorAll("[data-file]")) {
    for (const { file, line, removed } of commentsOn(changeOf(source))) {
      if (file !== source.getAttribute("data-file")) continue;
      const marks = source.querySelectorAll(
        `[data-line="${line}"]${removed ? "[data-removed]" : ":not([data-removed])"}`,
      );
      for (const mark of marks) mark.classList.add("commented");
    }
  }
}

/** @param {MouseEvent} event */
export function beginComment(event) {
  const clicked = event.target instanceof Element ? event.target.closest("[data-line], .comment") : null;
  const [file, dialog] = [clicked?.closest("[data-file]")?.getAttribute("data-file"), document.querySelector("dialog")];
  if (!clicked || !file || !dialog) return;
  target = { change: changeOf(clicked), file, removed: clicked.hasAttribute("data-removed") };
  const [line, text] = [dialog.querySelector("input"), dialog.querySelector("textarea")];
  dialog.querySelector("b")?.replaceChildren(file);
  if (line) line.value = clicked.getAttribute("data-line") ?? "";
  dialog.showModal();
  (line?.value ? text : line)?.focus();
}

/**
 * A comment that is cancelled stays in the box.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
export function endComment(form, button) {
  if (!target || button?.getAttribute("value") !== "add") return;
  const [{ change, ...place }, fields] = [target, new FormData(form)];
  setComments(change, [
    ...commentsOn(change),
    { ...place, line: Number(fields.get("line")), text: String(fields.get("text")) },
  ]);
  form.reset();
}
