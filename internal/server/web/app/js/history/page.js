import { takeParameter } from "../lib/address.js";
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, now, timeOfDay } from "../lib/format.js";
import { button } from "../ui/controls.js";
import { emptyRow } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";
import { announce } from "../ui/toast.js";
import { chart } from "./chart.js";
import { entry, showDetails } from "./entry.js";
import { filters } from "./filters.js";

/** @import { Question } from "../lib/types.js" */

/** @param {number} time */
function dayName(time) {
  const [day, today, yesterday] = [new Date(time), new Date(now()), new Date(now())];
  yesterday.setDate(today.getDate() - 1);
  if (day.toDateString() === today.toDateString()) return "Today";
  if (day.toDateString() === yesterday.toDateString()) return "Yesterday";
  return day.toLocaleDateString(undefined, { weekday: "long", day: "numeric", month: "long", year: day.getFullYear() === today.getFullYear() ? undefined : "numeric" });
}

/** @param {Question[]} questions newest first */
function byDay(questions) {
  const days = questions.map((q) => dayName(q.createdAt));
  return questions.flatMap((q, i) => [days[i] !== days[i - 1] && h("li", "day", h("h2", {}, days[i])), entry(q, timeOfDay(q.createdAt))]);
}

/**
 * @param {URLSearchParams} query
 * @param {number} pages
 */
async function search(query, pages) {
  /** @type {Question[]} */
  const found = [];
  let before = 0;
  do {
    query.set("before", String(before));
    const reply = await api("GET", `history?${query}`);
    found.push(...reply.questions);
    before = reply.next;
  } while (before && --pages > 0);
  return { found, more: before !== 0 };
}

/**
 * Opens the question that the address names, as a tap on a notice's notification does.
 * @param {AbortSignal} signal
 */
function linked(signal) {
  let id = takeParameter("open");
  return loaded(signal, "The notice", [], h("div"), async () => {
    const q = id && (await api("GET", `questions/${encodeURIComponent(id)}`));
    id = null;
    if (q && !signal.aborted) showDetails(q);
  }).element;
}

/** @param {AbortSignal} signal */
export function historyPage(signal) {
  let pages = 1;
  const turnTo = (/** @type {number} */ page) => {
    pages = page;
    return results.refresh();
  };
  const filter = filters(() => turnTo(1));
  const list = h("ul", "rows");
  const older = button("Look further back", () => turnTo(pages + 1), { kind: "quiet more" });
  older.hidden = true;

  const results = loaded(signal, "History", ["asked", "settled", "parked"], h("div", "results", list, older), async () => {
    const filtered = String(filter.query()) !== "";
    const { found, more } = await search(filter.query(), pages);
    older.hidden = !more;
    const none = filtered ? `Nothing matches${more ? " so far" : ""}.` : "No question has ended yet.";
    fill(list, ...byDay(found), found.length === 0 && emptyRow(none));
    if (filtered) announce(`${count(found.length, "question")} found`);
  });
  return [linked(signal), h("div", "columns", chart(signal, 30), h("section", { class: "panel", "aria-label": "Ended questions" }, filter.element, results.element))];
}
