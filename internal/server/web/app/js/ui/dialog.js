// Modal dialogs. While any is open the browser's history has one more entry, so that Back closes it and the page stays.

import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

/** @import { Child } from "../lib/dom.js" */

const openDialogs = () => /** @type {HTMLDialogElement[]} */ ([...document.querySelectorAll("dialog[open]")]);

/** True from our own history.back() until the browser has done it. */
let goingBack = false;

function matchHistory() {
  const wanted = openDialogs().length > 0;
  if (goingBack || wanted === Boolean(history.state?.dialog)) return;
  if (wanted) return history.pushState({ dialog: true }, "");
  goingBack = true;
  history.back();
}

function dropStaleEntry() {
  if (history.state?.dialog && openDialogs().length === 0) history.replaceState(null, "");
}

addEventListener("popstate", () => {
  const top = openDialogs().at(-1);
  if (!goingBack && !top?.hasAttribute("closedby")) top?.close();
  goingBack = false;
  dropStaleEntry();
  matchHistory();
});
dropStaleEntry();

/**
 * @param {HTMLDialogElement} element
 * @param {Child[]} header
 * @param {Child[]} children
 */
function show(element, header, children) {
  element.append(h("header", {}, ...header), h("div", "stack", ...children));
  element.addEventListener("close", () => {
    element.remove();
    matchHistory();
  });
  document.body.appendChild(element).showModal();
  matchHistory();
  return element;
}

/**
 * Opens a dialog, which Escape and Back close.
 * @param {string} title
 * @param {Child[]} children
 */
export function dialog(title, ...children) {
  const element = h("dialog", { "aria-label": title });
  const close = h("button", { class: "button quiet square", "aria-label": "Close", click: () => element.close() }, icon("cross"));
  return show(element, [h("h2", {}, title), close], children);
}

/**
 * Opens a dialog whose content cannot be shown again. Only its Done button closes it.
 * @param {string} title
 * @param {Child[]} children
 */
export function keptDialog(title, ...children) {
  // For browsers that do not know closedby.
  const stay = (/** @type {Event} */ event) => event.preventDefault();
  const keydown = (/** @type {Event} */ event) => /** @type {KeyboardEvent} */ (event).key === "Escape" && stay(event);
  const element = h("dialog", { "aria-label": title, closedby: "none", cancel: stay, keydown });
  const done = h("div", "buttons", h("button", { class: "button primary", click: () => element.close() }, "Done"));
  return show(element, [h("h2", {}, title)], [...children, done]);
}

/**
 * Returns a signal that ends when the dialog closes.
 * @param {HTMLDialogElement} element
 */
export function whileOpen(element) {
  const life = new AbortController();
  element.addEventListener("close", () => life.abort());
  return life.signal;
}

export const closeDialogs = () => openDialogs().forEach((element) => element.close());
