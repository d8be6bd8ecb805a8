// Dialogs that ask one thing.

import { h } from "../lib/dom.js";
import { button, field, form } from "./controls.js";
import { dialog } from "./dialog.js";

/**
 * Asks before work that is hard to take back.
 * @param {string} title
 * @param {(string | false | undefined)[]} consequences one paragraph each
 * @param {string} verb
 * @param {() => Promise<unknown>} work
 * @param {string} kind the style of the button that does it
 */
export function confirmThen(title, consequences, verb, work, kind = "danger solid") {
  const buttons = h("div", "buttons", button("Cancel", () => box.close()), h("button", `button ${kind}`, verb));
  const box = dialog(title, form("stack", () => work().then(() => box.close()), ...consequences.map((text) => text && h("p", {}, text)), buttons));
}

/**
 * @param {string} title
 * @param {string} value selected at first, so that typing replaces it
 * @param {string} verb
 * @param {(name: string) => Promise<unknown>} submit
 */
export function askName(title, value, verb, submit) {
  const name = h("input", { value, required: true, autofocus: true, autocomplete: "off" });
  const buttons = h("div", "buttons", h("button", "button primary", verb));
  const box = dialog(title, form("stack", () => submit(name.value).then(() => box.close()), field("Name", name), buttons));
  name.select();
}
