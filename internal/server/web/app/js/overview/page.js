import { awayPanel } from "../agents/away.js";
import { agentsPanel } from "../agents/panel.js";
import { chart } from "../history/chart.js";
import { entry } from "../history/entry.js";
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { ago } from "../lib/format.js";
import { emptyRow, panel } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";
import { setup } from "./setup.js";

/** @import { Question, Session } from "../lib/types.js" */

/** @param {AbortSignal} signal */
function recent(signal) {
  const list = h("ul", "rows");
  const { element } = loaded(signal, "History", ["asked", "settled", "parked"], list, async () => {
    /** @type {{questions: Question[]}} */
    const { questions } = await api("GET", "history?limit=5");
    fill(list, ...questions.map((q) => entry(q, ago(q.createdAt))), questions.length === 0 && emptyRow("Questions that have ended will be listed here."));
  });
  return panel("Recent", h("a", { href: "#/history", class: "small" }, "All history"), element);
}

/**
 * @param {AbortSignal} signal
 * @param {Session} session
 * @param {HTMLElement} cards
 */
export const overviewPage = (signal, session, cards) => [
  h("div", "columns",
    h("div", "stack", cards, setup(signal, session), awayPanel(signal), recent(signal)),
    h("div", "stack", agentsPanel(signal), chart(signal, 14))),
];
