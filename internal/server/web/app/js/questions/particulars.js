// What was asked, and where. A card and the history show it alike.

import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { button } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { note } from "../ui/layout.js";

/** @import { Question } from "../lib/types.js" */
/** @import { Icon } from "../ui/icons.js" */

/** A longer command would push its stakes and the buttons off a phone's screen. */
const LONG = { lines: 10, characters: 400 };

/**
 * Hooks add the project to their name, and a page shows it apart.
 * @param {{agent?: string, project?: string, repo?: string}} asker
 */
export function agentName({ agent = "", project, repo }) {
  const suffix = [project, repo].map((name) => ` - ${name}`).find((text) => agent.endsWith(text));
  return (suffix ? agent.slice(0, -suffix.length) : agent) || "An agent";
}

/**
 * Tells one run of an agent from another.
 * @param {{run?: string}} asker
 */
export const runTag = ({ run }) => run && h("span", "run muted small", ` \u2009run\u00a0${run}`);

/** @param {Question} q */
export function origin(q) {
  /** @type {[Icon, string, string | undefined][]} */
  const facts = [
    ["person", "owner", q.owner],
    ["repository", "repository", q.repo],
    ["branch", "branch", q.branch],
    ["folder", "folder", q.folder || (q.repo ? "" : q.project)],
    ["machine", "machine", q.machine],
    ["agent", "tool", q.tool],
  ];
  return h("ul", "origin muted small", ...facts.map(([picture, name, value]) =>
    value && h("li", { title: name }, icon(picture), h("span", "unseen", `${name} `), h("span", "grow", value))));
}

/**
 * Keeps lines from breaking after a hyphen, where --hard would read as two words.
 * @param {string} text
 */
export const words = (text) => text.split(/(\s+)/).map((word) => (word.includes("-") && word.length < 25 ? h("span", "word", word) : word));

/**
 * A button that shows more, and then goes. Folding again would pull Approve up under the finger.
 * @param {string} label
 * @param {HTMLElement} target
 * @param {() => void} open
 */
function opener(label, target, open) {
  const control = button(label, () => {
    open();
    target.focus({ preventScroll: true });
    control.remove();
  }, { kind: "slim quiet opener" });
  return control;
}

/**
 * A long command is put in a box that scrolls, and starts at its first risky part.
 * @param {Question} q
 */
function command(q) {
  const box = h("pre", "command", h("code", {}, ...q.parts.map((part) => h(part.risky ? "mark" : "span", {}, ...words(part.text)))));
  const text = box.textContent ?? "";
  const lines = text.split("\n").length;
  if (lines <= LONG.lines && text.length <= LONG.characters) return [box];
  box.classList.add("folded");
  box.tabIndex = 0;
  new ResizeObserver(() => {
    const mark = box.querySelector("mark");
    if (mark) box.scrollTop = mark.offsetTop - box.clientHeight / 3;
  }).observe(box);
  return [box, opener(`Show all ${lines > LONG.lines ? count(lines, "line") : count(text.length, "character")}`, box, () => box.classList.remove("folded"))];
}

/** @param {Question} q */
function files({ files: names = [], moreFiles = 0, stakes = [] }) {
  const mentioned = stakes.join(" ").split(/[\s,]+/);
  if (moreFiles === 0 && names.every((name) => mentioned.includes(name))) return [];
  const list = h("ul", { class: "files small", hidden: true, tabindex: 0, "aria-label": "Files" },
    ...names.map((name) => h("li", "mono", name)),
    moreFiles > 0 && h("li", "muted", `The machine left out ${count(moreFiles, "more file")}.`));
  return [list, opener(`Show ${count(names.length + moreFiles, "file")}`, list, () => (list.hidden = false))];
}

/**
 * The stakes come late, so that on a card they are beside the buttons.
 * @param {Question} q
 */
export const particulars = (q) => [
  h("p", "question", q.question),
  ...(q.parts.length > 0 ? command(q) : []),
  q.report && h("pre", "report mono", q.report),
  q.context && h("p", "context muted", q.context),
  q.cut && note("alert", "caution", "This is only part of it. The rest was too long to send."),
  q.stakes && h("div", "stakes", ...q.stakes.map((stake) => note("alert", "", stake))),
  ...files(q),
  q.undo && note("undo", "muted", q.undo),
  q.needsOther && note("person", "caution other", `This ${q.status === "pending" ? "needs" : "needed"} a yes from an approver or an admin other than ${q.owner ?? "you"}.`),
];
