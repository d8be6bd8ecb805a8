// Buttons and forms. Each shows that it is busy while its work runs, and why if that fails.

import { Failure, reason, refused } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { dialog } from "./dialog.js";
import { icon } from "./icons.js";

/** @import { Attributes, Child } from "../lib/dom.js" */
/** @import { Icon } from "./icons.js" */

/**
 * Returns a handler that marks its element as busy, and ignores repeats, while work runs.
 * @param {() => unknown} work
 * @param {(error: unknown) => void} report
 */
function busyWhile(work, report) {
  return async (/** @type {Event} */ event) => {
    event.preventDefault();
    const element = /** @type {HTMLElement} */ (event.currentTarget);
    // The second half of a double click may land on the opposite button: Resume, where Stop was.
    const doubleClick = event instanceof MouseEvent && event.detail > 1;
    if (element.hasAttribute("aria-busy") || doubleClick) return;
    element.setAttribute("aria-busy", "true");
    try {
      await work();
    } catch (error) {
      report(error);
    }
    element.removeAttribute("aria-busy");
  };
}

/**
 * A failure stays on the screen until the person has dealt with it.
 * @param {string} label
 * @param {() => unknown} work
 * @param {unknown} error
 */
function offerRetry(label, work, error) {
  const unknown = error instanceof Failure && !refused(error);
  const again = form("stack", async () => {
    await work();
    box.close();
  }, h("div", "buttons", h("button", "button primary", "Try again")));
  again.querySelector(".problem")?.append(reason(error));
  const box = dialog(`“${label}” ${unknown ? "was not confirmed" : "failed"}`, again);
}

/**
 * @param {string} label
 * @param {() => unknown} work
 * @param {{kind?: string, icon?: Icon, about?: string, key?: string}} options about completes the label for screen readers
 */
export function button(label, work, { kind = "", icon: picture, about, key } = {}) {
  const attributes = { type: "button", class: `button ${kind}`, "aria-label": about && `${label} ${about}`, "data-key": key };
  return h("button", { ...attributes, click: busyWhile(work, (error) => offerRetry(label, work, error)) }, picture && icon(picture), label);
}

/**
 * A form that shows why it failed, just above its last child.
 * @param {string} className
 * @param {() => unknown} submit
 * @param {Child[]} children
 */
export function form(className, submit, ...children) {
  const problem = h("p", { class: "problem", role: "alert" });
  const work = () => {
    problem.textContent = "";
    return submit();
  };
  const report = (/** @type {unknown} */ error) => {
    problem.append(reason(error));
    problem.scrollIntoView({ block: "nearest" });
  };
  return h("form", { class: className, submit: busyWhile(work, report) }, ...children.slice(0, -1), problem, children.at(-1));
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
 * Text with a button that copies it.
 * @param {string} text
 * @param {string} about
 */
export function copyable(text, about) {
  const code = h("code", "grow", text);
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(code);
    // A page on plain HTTP has no clipboard, and a browser may refuse it. The text is then left selected.
    const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    copy.textContent = copied ? "Copied" : "Selected";
  }, { kind: "slim", about });
  return h("div", "copyable", code, copy);
}
