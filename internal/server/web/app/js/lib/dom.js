// Elements are built from nodes and text. Nothing in the app parses markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes */

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * Makes an element. A function among the attributes listens for the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes or just its class
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...present(children));
  return element;
}

/**
 * Replaces those of an element's children that differ from these new ones, so that the rest stay under a finger.
 * A child that stays keeps its old listeners. Focus stays with the control that has the same data-key.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const next = [...h("div", {}, ...children).childNodes];
  const old = [...parent.childNodes];
  const key = parent.querySelector(":focus")?.getAttribute("data-key");
  old.slice(next.length).forEach((node) => node.remove());
  next.forEach((node, i) => {
    if (!old[i]) parent.append(node);
    else if (!node.isEqualNode(old[i])) old[i].replaceWith(node);
  });
  if (key) /** @type {HTMLElement | null} */ (parent.querySelector(`[data-key="${CSS.escape(key)}"]`))?.focus({ preventScroll: true });
}

/**
 * Sets an element's text only if it differs, so that a screen reader does not hear it again.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
