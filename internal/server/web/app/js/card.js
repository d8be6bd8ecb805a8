import { api } from "./api.js";
import { h, icon } from "./dom.js";
import { agentName, duration, now, statusNames } from "./format.js";
import { button, form, toast } from "./ui.js";

/** @import { Question } from "./types.js" */

// A tap this soon after a card appears or moves was meant for whatever was there before.
const STEADY_AFTER = 600;

/**
 * Keeps lines from breaking after a hyphen, where --hard would read as two words.
 * @param {string} text
 */
const words = (text) => text.split(/(\s+)/).map((word) => (word.includes("-") && word.length < 25 ? h("span", "word", word) : word));

/** @param {Question} q */
const commandParts = (q) => q.parts.map((part) => h(part.risky ? "mark" : "span", {}, ...words(part.text)));

/**
 * What was asked, for a card or for the history.
 * @param {Question} q
 */
export const particulars = (q) => [
  h("p", "question", q.question),
  q.parts.length > 0 && h("pre", "command", h("code", {}, ...commandParts(q))),
  q.cut && h("p", "note caution", icon("alert"), "This is only part of it. The rest was too long to send."),
  q.stakes && h("ul", "stakes", ...q.stakes.map((stake) => h("li", "note", icon("alert"), h("span", {}, stake)))),
  q.undo && h("p", "note muted", icon("undo"), q.undo),
  q.context && h("p", "context muted", q.context),
];

/** @param {Question} q */
export const origin = (q) =>
  h("div", "origin muted small",
    q.project && h("span", {}, icon("folder"), h("span", "unseen", "project "), q.project),
    h("span", {}, icon("machine"), h("span", "unseen", "machine "), q.machine),
    q.tool && h("span", {}, icon("agent"), h("span", "unseen", "tool "), q.tool));

/** One waiting question. */
export class Card {
  /**
   * @param {Question} q
   * @param {() => void} refresh
   */
  constructor(q, refresh) {
    this.q = q;
    this.refresh = refresh;
    this.clock = h("span", { role: "timer" });
    this.bar = h("div", "bar");
    this.top = NaN;
    this.movedAt = 0;
    this.choices = h("div", "choices", ...this.answers());
    this.element = h("article", { class: "card", "aria-label": `Question from ${agentName(q)}` },
      this.bar,
      h("header", {}, h("div", "grow", h("h3", {}, agentName(q)), origin(q)), h("span", "pill clock", icon("clock"), this.clock)),
      ...particulars(q), this.choices, this.others());
  }

  /** Brings the countdown up to date, and notices if the card has moved. */
  tick() {
    const left = this.q.expiresAt - now();
    const text = `${duration(left)} left`;
    if (this.clock.textContent !== text) this.clock.textContent = text;
    this.bar.style.width = `${(100 * Math.max(0, left)) / (this.q.expiresAt - this.q.createdAt)}%`;
    this.element.classList.toggle("urgent", left < 10_000);
    if (this.top !== this.element.offsetTop) [this.top, this.movedAt] = [this.element.offsetTop, performance.now()];
    const steady = performance.now() - this.movedAt > STEADY_AFTER;
    for (const choice of this.choices.querySelectorAll(".consent")) choice.setAttribute("aria-disabled", String(!steady));
    return steady;
  }

  /**
   * @param {string} value
   * @param {string} [message]
   */
  async answer(value, message) {
    try {
      /** @type {Question} */
      const settled = await api("POST", `questions/${this.q.id}/answer`, { value, message });
      toast(statusNames[settled.status]);
    } finally {
      this.refresh();
    }
  }

  answers() {
    const { type, options = [], labels = [], placeholder } = this.q;
    const consent = (/** @type {string} */ value) => () => this.tick() && this.answer(value);
    if (type === "select") return options.map((option, i) => button(labels[i], consent(option), { kind: "consent wide" }));
    if (type === "input") return [this.textForm("Your answer", placeholder, h("button", "button primary", "Send"), (text) => this.answer(text))];
    return [
      button("Deny", () => this.answer("no"), { kind: "danger", icon: "cross" }),
      button("Approve", consent("yes"), { kind: "consent solid", icon: "check" }),
    ];
  }

  others() {
    const { type, machineId, session } = this.q;
    const stop = async () => {
      await api("PUT", "kill", { on: true, machineId, session });
      toast("Stopped. It can do nothing until you resume it.");
    };
    return h("footer", {},
      type === "confirm" && button("Deny with message", () => this.askWhy(), { kind: "quiet", icon: "message" }),
      button("Leave to desk", () => this.answer("defer"), { kind: "quiet", icon: "machine" }),
      machineId && button(session ? "Stop agent" : "Stop machine", stop, { kind: "quiet", icon: "stop" }));
  }

  askWhy() {
    if (!this.choices.querySelector("form")) {
      const send = h("button", "button danger solid", "Deny and send");
      this.choices.append(this.textForm("Message for the agent", "Tell the agent what to do instead", send, (text) => this.answer("no", text)));
    }
    this.choices.querySelector("textarea")?.focus();
  }

  /**
   * @param {string} label
   * @param {string | undefined} placeholder
   * @param {HTMLElement} send
   * @param {(text: string) => Promise<void>} submit
   */
  textForm(label, placeholder, send, submit) {
    const box = h("textarea", { "aria-label": label, placeholder, rows: 2, maxlength: 2000, required: true });
    return form("stack wide", () => submit(box.value), box, send);
  }
}
