// The list of cards. A new one goes after those that agents wait for, and one that has ended keeps its place for a while.

import { api, statusOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { setClock } from "../lib/format.js";
import { icon } from "../ui/icons.js";
import { loaded } from "../ui/loaded.js";
import { announce } from "../ui/toast.js";
import { Card } from "./card.js";
import { offersAway } from "./notes.js";
import { agentName } from "./particulars.js";

/** @import { Question } from "../lib/types.js" */

const SHOWN = 50;
const TICK = 200;
/** How long an ending shows. It is longer if other cards would move, or if it has something to offer. */
const LINGER = { short: 6000, long: 30_000 };

class Cards {
  /** @type {Map<string, Card>} */
  #all = new Map();
  #total = NaN;
  #heading = h("h2", { class: "unseen", tabindex: -1 }, "Waiting for you");
  #list = h("div", "cards");
  #more = h("p", { class: "muted small", hidden: true });
  #empty = h("div", { class: "panel empty calm", hidden: true },
    h("span", "tile", icon("check")), h("h3", {}, "Nothing is waiting"), h("p", "muted", "When an agent wants to do something risky, it asks here."));
  element = h("section", { class: "waiting stack", "aria-label": "Waiting for you" }, this.#heading, this.#list, this.#empty, this.#more);

  /** The cards that can be answered, in their order on the page. */
  #open() {
    const place = (/** @type {Card} */ card) => [...this.#list.children].indexOf(card.element);
    return [...this.#all.values()].filter((card) => !card.ended).sort((a, b) => place(a) - place(b));
  }

  /** Asks the server what waits and what has ended, and returns how many wait. */
  async load() {
    /** @type {{questions: Question[], ended: Question[], total: number, now: number}} */
    const { questions, ended, total, now } = await api("GET", `questions?limit=${SHOWN}`);
    setClock(now);
    for (const q of [...questions, ...ended]) this.#all.get(q.id)?.update(q);
    // These ended too long ago to be listed, as when the phone was asleep.
    await Promise.all(this.#open().filter((card) => !questions.some(({ id }) => id === card.q.id)).map((card) => this.#lookUp(card)));

    const fresh = questions.filter(({ id }) => !this.#all.has(id));
    const goesFirst = fresh.some((q) => !q.parked) && !this.#open().some((card) => card.blocking);
    if (goesFirst) this.#clear(() => 0);
    fresh.forEach((q) => this.#add(q));
    this.#total = total;
    this.tick();
    return total;
  }

  tick() {
    const othersWait = [...this.#all.values()].some((card) => !card.ended);
    this.#clear((card) => (othersWait || offersAway(card.q) ? LINGER.long : LINGER.short));
    this.#list.hidden = this.#all.size === 0;
    this.#empty.hidden = this.#all.size > 0 || this.#total !== 0;
    this.#more.hidden = !(this.#total > SHOWN);
    if (!this.#more.hidden) this.#more.textContent = `${this.#total - SHOWN} more are waiting behind these.`;
    this.#all.forEach((card) => card.tick());
  }

  /** @param {Card} card */
  async #lookUp(card) {
    try {
      card.update(await api("GET", `questions/${card.q.id}`));
    } catch (error) {
      if (statusOf(error) !== 404) throw error;
      this.#remove(card); // the database was restored from a backup
    }
  }

  /** @param {Question} q */
  #add(q) {
    const card = new Card(q, { answered: () => this.#showNextAfter(card), dismissed: () => this.#remove(card) });
    const lastBlocking = this.#open().filter((other) => other.blocking).at(-1);
    if (q.parked) this.#list.append(card.element);
    else if (lastBlocking) lastBlocking.element.after(card.element);
    else this.#list.prepend(card.element);
    this.#all.set(q.id, card);
    announce(`${agentName(q)} asks: ${q.question}`);
  }

  /**
   * Removes the cards whose endings have been shown for long enough, except those that hold unsent words.
   * @param {(card: Card) => number} linger
   */
  #clear(linger) {
    for (const card of this.#all.values()) {
      if (performance.now() - card.endedAt >= linger(card) && !card.unsent) this.#remove(card);
    }
  }

  /** @param {Card} card */
  #remove(card) {
    if (card.element.contains(document.activeElement)) this.#heading.focus({ preventScroll: true });
    const above = card.element.isConnected && card.element.getBoundingClientRect().top < 0;
    const next = card.element.nextElementSibling;
    const before = next?.getBoundingClientRect().top ?? 0;
    card.element.remove();
    this.#all.delete(card.q.id);
    // Safari does not keep the page in place by itself.
    if (above && next) scrollBy(0, next.getBoundingClientRect().top - before);
  }

  /** @param {Card} answered */
  #showNextAfter(answered) {
    const { top, bottom } = answered.element.getBoundingClientRect();
    if (bottom <= 0 || top >= innerHeight) return; // the reply was slow, and the person has moved on
    const open = this.#open();
    const below = open.find((card) => card.element.getBoundingClientRect().top > top);
    const next = open.find((card) => card.blocking) ?? below;
    const before = scrollY;
    next?.element.scrollIntoView({ block: "nearest" });
    if (scrollY !== before) open.forEach((card) => card.steadiness.disturb());
    this.tick();
  }
}

/**
 * The questions that wait for an answer.
 * @param {AbortSignal} signal
 * @param {(total: number) => void} counted
 */
export function waiting(signal, counted) {
  const cards = new Cards();
  const timer = setInterval(() => document.hidden || cards.tick(), TICK);
  document.addEventListener("visibilitychange", () => cards.tick(), { signal });
  signal.addEventListener("abort", () => clearInterval(timer));
  return loaded(signal, "Questions", ["asked", "settled", "parked"], cards.element, async () => counted(await cards.load())).element;
}
