// The shapes that pages are made of.

import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Icon } from "./icons.js" */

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
 * @param {Child} detail
 * @param {Child[]} controls
 */
export const row = (picture, title, detail, ...controls) =>
  h("li", "row", h("span", "tile", icon(picture)), h("div", "grow", h("div", "name", title), h("div", "muted small", detail)), ...controls);

/**
 * A sentence with an icon before it.
 * @param {Icon} picture
 * @param {string} className
 * @param {Child[]} children
 */
export const note = (picture, className, ...children) => h("p", `note ${className}`, icon(picture), h("span", "grow", ...children));

/**
 * What stands in a list that has no rows.
 * @param {string} text
 */
export const emptyRow = (text) => h("li", "empty muted", text);
