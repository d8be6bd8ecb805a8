// The controls on a card.

import { confirmStop } from "../agents/switches.js";
import { h, say } from "../lib/dom.js";
import { keepDraft, readDraft } from "../lib/drafts.js";
import { count } from "../lib/format.js";
import { button, form } from "../ui/controls.js";
import { agentName } from "./particulars.js";
import { askScope } from "./remember.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Answer, Question } from "../lib/types.js" */

const MAX_CHARACTERS = 2000;

/**
 * A box whose text is kept as it is typed. It has no maxlength, which would cut pasted text without a word.
 * @param {Question} q
 * @param {string} label
 * @param {string | undefined} placeholder
 * @param {HTMLElement} send
 * @param {(text: string) => unknown} submit
 */
function textBox(q, label, placeholder, send, submit) {
  const excess = h("p", { class: "problem small", role: "status" });
  const changed = () => {
    keepDraft(q.id, box.value);
    const over = [...box.value].length - MAX_CHARACTERS;
    say(excess, over > 0 ? `This is ${count(over, "character")} too long to send.` : "");
  };
  const box = h("textarea", { "aria-label": label, placeholder, rows: 3, required: true, input: changed });
  box.value = readDraft(q.id) ?? "";
  return { box, element: form("stack wide", () => submit(box.value), box, excess, send) };
}

/**
 * @param {Question} q
 * @param {(answer: Answer) => unknown} send
 */
function confirmation(q, send) {
  const deny = () => send({ value: "no", message: message.box.value, defer: false });
  const message = textBox(q, "Message for the agent", "Tell the agent what to do instead", h("button", "button danger solid", "Deny and send"), deny);
  message.element.hidden = message.box.value === "";
  const write = () => {
    message.element.hidden = false;
    message.box.focus();
  };
  const remember = () => askScope(q.scopes ?? [], (scope) => send({ value: "yes", scope, defer: false }));
  return {
    main: [
      button("Deny", deny, { kind: q.onlyDeny ? "danger wide" : "danger", icon: "cross" }),
      !q.onlyDeny && button("Approve", () => send({ value: "yes", defer: false }), { kind: "solid", icon: "check" }),
      message.element,
      q.scopes && button("Approve and remember…", remember, { kind: "quiet wide remember" }),
    ],
    other: button("Deny with message", write, { kind: "quiet", icon: "message" }),
  };
}

/**
 * @param {Question} q
 * @param {(answer: Answer) => unknown} send
 * @returns {{main: Child[], other?: HTMLElement}}
 */
function answers(q, send) {
  const { type, options = [], labels = [] } = q;
  const literal = (/** @type {string} */ value) => send({ value, defer: false });
  if (type === "select") return { main: options.map((option, i) => button(labels[i], () => literal(option), { kind: "wide" })) };
  if (type === "input") return { main: [textBox(q, "Your answer", q.placeholder, h("button", "button primary", "Send"), literal).element] };
  return confirmation(q, send);
}

/**
 * @param {Question} q
 * @param {(answer: Answer) => unknown} send
 */
export function choices(q, send) {
  const { main, other } = answers(q, send);
  const target = q.session ? `${agentName(q)} (run ${q.run}) on ${q.machine}` : `every agent on ${q.machine}`;
  return h("div", "controls",
    h("div", "choices", ...main),
    h("footer", {}, other,
      !q.needsOther && button("Leave to desk", () => send({ defer: true }), { kind: "quiet desk", icon: "machine" }),
      q.machineId && button(q.session ? "Stop agent" : "Stop machine", () => confirmStop(q, target), { kind: "quiet", icon: "stop" })));
}
