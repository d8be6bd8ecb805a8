// Questions a day, by ending. Each total and each bar is a link to the same questions in the history.

import { api, statusOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { shortDate } from "../lib/format.js";
import { endingNames } from "../questions/ending.js";
import { panel } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";

/** @import { Day, Ending } from "../lib/types.js" */

const endings = /** @type {Ending[]} */ (Object.keys(endingNames));

/**
 * @param {Day[]} days
 * @param {Ending[]} kinds
 */
const total = (days, kinds) => days.flatMap((day) => kinds.map((kind) => day.counts[kind] ?? 0)).reduce((a, b) => a + b, 0);

/** @param {Day} day */
const label = (day) => shortDate(new Date(`${day.date}T12:00`));

/**
 * @param {Day[]} days
 * @param {Ending[]} kinds
 */
const legend = (days, kinds) =>
  h("ul", "totals small", ...kinds.map((kind) =>
    h("li", {}, h("a", { href: `#/history?status=${kind}&from=${days[0].date}`, "data-key": kind },
      h("span", { class: "swatch", "data-ending": kind }), h("span", "grow", endingNames[kind]), " ", h("strong", {}, String(total(days, [kind])))))));

/**
 * @param {Day[]} days
 * @param {Ending[]} kinds
 */
function plot(days, kinds) {
  const most = Math.max(4, ...days.map((day) => total([day], kinds)));
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(most / 4)));
  const top = Math.ceil(most / step) * step;
  const piece = (/** @type {Day} */ day, /** @type {Ending} */ kind) => {
    const element = h("span", { "data-ending": kind });
    element.style.height = `${(100 * total([day], [kind])) / top}%`;
    return element;
  };
  const bar = (/** @type {Day} */ day) => {
    const present = kinds.filter((kind) => day.counts[kind]);
    const title = [label(day), ...present.map((kind) => `${endingNames[kind]}: ${day.counts[kind]}`)].join("\n");
    return h("a", { href: `#/history?from=${day.date}&to=${day.date}`, title, tabindex: -1 }, ...present.map((kind) => piece(day, kind)));
  };
  return h("div", { class: "plot muted", "aria-hidden": "true" },
    h("div", "scale", ...[top, top / 2, 0].map((n) => h("span", {}, String(n)))),
    h("div", "bars", ...days.map(bar)),
    h("div", "dates", h("span", {}, label(days[0])), h("span", {}, "Today")));
}

/**
 * The same numbers for a screen reader.
 * @param {Day[]} days
 * @param {Ending[]} kinds
 */
const table = (days, kinds) =>
  h("div", "unseen", h("table", {},
    h("tr", {}, ...["Day", ...kinds.map((kind) => endingNames[kind])].map((name) => h("th", { scope: "col" }, name))),
    ...days.map((day) => h("tr", {}, h("th", { scope: "row" }, label(day)), ...kinds.map((kind) => h("td", {}, String(total([day], [kind]))))))));

/**
 * @param {number} count
 * @returns {Promise<{days: Day[]}>}
 */
function loadDays(count) {
  const zone = encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone);
  return api("GET", `history/days?count=${count}&zone=${zone}`).catch((error) => {
    if (statusOf(error) !== 400) throw error;
    return api("GET", `history/days?count=${count}&offset=${-new Date().getTimezoneOffset()}`); // the server does not know the zone
  });
}

/**
 * @param {AbortSignal} signal
 * @param {number} count days
 */
export function chart(signal, count) {
  const body = h("div", "chart");
  const { element } = loaded(signal, "The chart", ["asked", "settled", "parked"], body, async () => {
    const { days } = await loadDays(count);
    const kinds = endings.filter((kind) => total(days, [kind]) > 0);
    if (kinds.length === 0) fill(body, h("p", "empty muted", "No question has ended in this time."));
    else fill(body, plot(days, kinds), legend(days, kinds), table(days, kinds));
  });
  return panel("Questions", h("span", "muted small", `Last ${count} days`), element);
}
