import { reason, refused } from "../lib/api.js";
import { fill, h, say } from "../lib/dom.js";
import { keepDraft } from "../lib/drafts.js";
import { duration, now } from "../lib/format.js";
import { icon } from "../ui/icons.js";
import { Steadiness } from "../ui/steady.js";
import { announce } from "../ui/toast.js";
import { choices } from "./choices.js";
import { deliver } from "./deliver.js";
import { endedBy, endingName } from "./ending.js";
import { endingNote, parkedNote } from "./notes.js";
import { agentName, origin, particulars, runTag } from "./particulars.js";

/** @import { Answer, Question } from "../lib/types.js" */

const URGENT = 10_000;

/**
 * One question, from when it is asked until a little after it ends.
 * Its state is laid over its controls, so that it keeps its size and the cards below stay where they are.
 */
export class Card {
  /** When this page learned of the ending, by performance.now(). */
  endedAt = NaN;
  #sending = false;
  #tooLate = false;
  #clock = h("span", { role: "timer" });
  #bar = h("div", "bar");
  #state = h("div", { class: "state", tabindex: -1 });
  #problem = h("p", { class: "problem", role: "alert" });
  #parking = h("div", { role: "status" });
  #controls;
  #on;

  /**
   * @param {Question} q
   * @param {{answered: (card: Card) => void, dismissed: (card: Card) => void}} on
   */
  constructor(q, on) {
    this.q = q;
    this.#on = on;
    this.#controls = choices(q, (answer) => this.#send(answer));
    this.element = h("article", { class: "card", "aria-label": `Question from ${agentName(q)}` },
      this.#bar,
      h("header", {}, h("h3", "grow", agentName(q), runTag(q)), h("span", "pill clock", icon("clock"), this.#clock), origin(q)),
      ...particulars(q),
      h("div", "actions", this.#parking, this.#controls, this.#state),
      this.#problem);
    this.steadiness = new Steadiness(this.element);
    for (const part of [this.#controls, this.#state]) part.addEventListener("click", (event) => this.#ignoreIfUnsteady(event), { capture: true });
    this.#show();
  }

  get ended() {
    return this.q.status !== "pending";
  }

  /** An agent stands still for this one. */
  get blocking() {
    return !this.ended && !this.q.parked;
  }

  /** What the person typed, if the question ended without it. */
  get unsent() {
    const text = this.#controls.querySelector("textarea")?.value ?? "";
    const { value, message } = this.q.answer ?? {};
    return [value, message].some((sent) => sent?.trim() === text.trim()) ? "" : text.trim();
  }

  /** Brings the countdown up to date, and reports whether the card is steady enough to take a tap. */
  tick() {
    const left = Math.max(0, this.q.expiresAt - now());
    if (!this.ended) {
      say(this.#clock, `${duration(left)} left`);
      this.#bar.style.scale = `${left / (this.q.expiresAt - this.q.createdAt)} 1`;
      this.element.classList.toggle("urgent", left < URGENT);
    }
    const steady = this.steadiness.check();
    for (const control of this.element.querySelectorAll(".actions button")) control.setAttribute("aria-disabled", String(!steady));
    return steady;
  }

  /**
   * Takes the server's word on the question: it may have been parked, or have ended, or its ending may have been corrected.
   * @param {Question} q
   */
  update(q) {
    const old = this.q;
    // Only parking opens a question again. Any other such reply was made before the ending.
    const newlyParked = q.parked && !old.parked;
    if (this.ended && q.status === "pending" && !newlyParked) return;
    this.q = q;
    const changed = q.status !== old.status;
    if (changed || newlyParked || q.runEnded !== old.runEnded) this.steadiness.disturb(); // other controls are under the finger now
    if (changed) this.endedAt = this.ended ? performance.now() : NaN;
    if (changed && this.ended) {
      announce(`${agentName(q)}: ${endingName(q)}. ${endedBy(q)}`);
      this.#problem.textContent = "";
      keepDraft(q.id, "");
    }
    this.#show();
  }

  /** @param {Event} event */
  #ignoreIfUnsteady(event) {
    const onButton = /** @type {Element} */ (event.target).closest("button");
    if (!onButton || this.tick()) return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param {Answer} answer */
  async #send(answer) {
    if (this.#sending || this.ended) return;
    this.#sending = true;
    this.#problem.textContent = "";
    this.#show();
    try {
      const { question, counted } = await deliver(this.q.id, answer);
      this.#tooLate = !counted;
      this.update(question);
      if (counted) this.#on.answered(this);
    } catch (error) {
      const unknown = "The server did not confirm your answer. If it counted, this card will say so. You can answer again.";
      if (!this.ended) this.#problem.textContent = refused(error) ? reason(error) : unknown;
    }
    this.#sending = false;
    this.#show();
  }

  #show() {
    const { q, ended } = this;
    const covered = ended || this.#sending;
    const focused = this.#controls.contains(document.activeElement);
    this.#controls.inert = covered;
    this.element.classList.toggle("ended", ended);
    this.element.setAttribute("aria-busy", String(covered && !ended));
    this.element.classList.toggle("parked", Boolean(q.parked));
    if (!ended) fill(this.#parking, q.parked && parkedNote(q)); // an ended card keeps its size
    if (ended) {
      this.#state.dataset.ending = q.status;
      fill(this.#state, ...endingNote(q, { tooLate: this.#tooLate, unsent: this.unsent, dismiss: () => this.#on.dismissed(this) }));
    } else {
      delete this.#state.dataset.ending;
      fill(this.#state, covered && h("strong", "busy", "Sending your answer…"));
    }
    // Focus stays in this card, and never falls to the next one's Approve.
    if (covered && focused) this.#state.focus({ preventScroll: true });
    this.tick();
  }
}
