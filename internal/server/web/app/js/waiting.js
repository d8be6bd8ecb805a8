import { api } from "./api.js";
import { Card } from "./card.js";
import { h, icon } from "./dom.js";
import { agentName, setClock } from "./format.js";
import { watch } from "./live.js";
import { announce } from "./ui.js";

/** @import { Question } from "./types.js" */

const SHOWN = 50;

/**
 * The questions that wait for an answer. A card is never rebuilt, so that typing in it survives.
 * @param {AbortSignal} signal
 */
export function waiting(signal) {
  /** @type {Map<string, Card>} */
  const cards = new Map();
  const heading = h("h2", { class: "unseen", tabindex: -1 }, "Waiting for you");
  const list = h("div", "cards");
  const more = h("p", { class: "muted small", hidden: true });
  const empty = h("div", { class: "panel empty calm", hidden: true },
    h("span", "tile", icon("check")), h("h3", {}, "Nothing is waiting"), h("p", "muted", "When an agent wants to do something risky, it asks here."));
  const tick = () => cards.forEach((card) => card.tick());

  const refresh = watch(signal, ["asked", "settled"], async () => {
    /** @type {{questions: Question[], total: number, now: number}} */
    const { questions, total, now } = await api("GET", `questions?limit=${SHOWN}`);
    setClock(now);
    for (const [id, card] of cards) {
      if (questions.some((q) => q.id === id)) continue;
      // Focus goes to the heading, never to the next card's Approve.
      if (card.element.contains(document.activeElement)) heading.focus({ preventScroll: true });
      card.element.remove();
      cards.delete(id);
    }
    for (const q of questions.filter((q) => !cards.has(q.id))) {
      const card = new Card(q, refresh);
      cards.set(q.id, card);
      list.append(card.element);
      announce(`${agentName(q)} asks: ${q.question}`);
    }
    empty.hidden = total > 0;
    list.hidden = total === 0;
    more.hidden = total <= SHOWN;
    more.textContent = `${total - SHOWN} more are waiting behind these.`;
    tick();
  });

  const timer = setInterval(tick, 200);
  signal.addEventListener("abort", () => clearInterval(timer));
  return h("section", { class: "waiting stack", "aria-label": "Waiting for you" }, heading, list, empty, more);
}
