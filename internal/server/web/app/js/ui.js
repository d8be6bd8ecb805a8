// Controls that several pages share.

import { reason } from "./api.js";
import { h, icon } from "./dom.js";

/** @import { Attributes, Child, Icon } from "./dom.js" */

let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  const element = /** @type {HTMLElement} */ (document.getElementById("toast"));
  element.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), 5000);
}

/**
 * Says something to screen readers alone.
 * @param {string} text
 */
export function announce(text) {
  document.getElementById("announcer")?.replaceChildren(text);
}

/**
 * Returns a handler that ignores repeats while work runs, and reports its failure.
 * @param {() => unknown} work
 * @param {(text: string) => void} report
 */
function once(work, report) {
  let busy = false;
  return async (/** @type {Event} */ event) => {
    event.preventDefault();
    // The second half of a double click may land on the opposite button: Resume, where Stop was.
    if (busy || (event instanceof MouseEvent && event.detail > 1)) return;
    busy = true;
    try {
      await work();
    } catch (error) {
      report(reason(error));
    }
    busy = false;
  };
}

/**
 * @param {string} label
 * @param {() => unknown} work
 * @param {{kind?: string, icon?: Icon, about?: string, key?: string}} options about completes the label for screen readers
 */
export function button(label, work, { kind = "", icon: picture, about, key } = {}) {
  const attributes = { type: "button", class: `button ${kind}`, "aria-label": about && `${label} ${about}`, "data-key": key };
  return h("button", { ...attributes, click: once(work, toast) }, picture && icon(picture), label);
}

/**
 * A form that shows why it failed, just above its last child.
 * @param {string} className
 * @param {() => unknown} submit
 * @param {HTMLElement[]} children
 */
export function form(className, submit, ...children) {
  const problem = h("p", { class: "problem", role: "alert" });
  const work = () => {
    problem.textContent = "";
    return submit();
  };
  const report = (/** @type {string} */ text) => {
    problem.append(text);
    problem.scrollIntoView({ block: "nearest" });
  };
  return h("form", { class: className, submit: once(work, report) }, ...children.slice(0, -1), problem, children.at(-1));
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export const field = (label, control) => h("label", "field", h("span", {}, label), control);

/**
 * @param {Record<string, string>} choices labels by value
 * @param {string} value
 * @param {Attributes} attributes
 */
export const select = (choices, value, attributes = {}) =>
  h("select", attributes, ...Object.entries(choices).map(([key, label]) => h("option", { value: key, selected: key === value }, label)));

/**
 * @param {string} title
 * @param {Child} aside shown beside the title
 * @param {Child[]} children
 */
export const panel = (title, aside, ...children) =>
  h("section", { class: "panel", "aria-label": title }, h("header", {}, h("h2", {}, title), aside), ...children);

/**
 * One line of a list.
 * @param {Icon} picture
 * @param {Child} title
 * @param {string} detail
 * @param {Child[]} controls
 */
export const row = (picture, title, detail, ...controls) =>
  h("li", "row", h("span", "tile", icon(picture)), h("div", "grow", h("div", "name", title), h("div", "muted small", detail)), ...controls);

/**
 * Opens a modal dialog, which Escape closes.
 * @param {string} title
 * @param {Child[]} children
 */
export function dialog(title, ...children) {
  const element = h("dialog", { "aria-label": title });
  const close = h("button", { class: "button quiet square", "aria-label": "Close", click: () => element.close() }, icon("cross"));
  element.append(h("header", {}, h("h2", {}, title), close), h("div", "stack", ...children));
  element.addEventListener("close", () => element.remove());
  document.body.appendChild(element).showModal();
  return element;
}

/**
 * Asks before work that is hard to take back.
 * @param {string} title
 * @param {string} consequence
 * @param {string} verb
 * @param {() => Promise<unknown>} work
 */
export function confirmThen(title, consequence, verb, work) {
  const buttons = h("div", "buttons", button("Cancel", () => box.close()), h("button", "button danger solid", verb));
  const box = dialog(title, form("stack", () => work().then(() => box.close()), h("p", {}, consequence), buttons));
}

/**
 * Text with a button that copies it.
 * @param {string} text
 * @param {string} about
 */
export function copyable(text, about) {
  const code = h("code", "grow", text);
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(code);
    await navigator.clipboard.writeText(text);
    copy.textContent = "Copied";
  }, { kind: "slim", about });
  return h("div", "copyable", code, copy);
}
