import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { watch } from "./live.js";
import { panel } from "./ui.js";

/** @import { Day, Status } from "./types.js" */

/** @type {{name: string, tone: string, statuses: Status[]}[]} */
const series = [
  { name: "Approved", tone: "approved", statuses: ["approved"] },
  { name: "Denied", tone: "denied", statuses: ["denied", "stopped"] },
  { name: "Other", tone: "other", statuses: ["deferred", "answered", "expired", "withdrawn", "unheard"] },
];

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** @typedef {{label: string, values: number[]}} Column */

/**
 * @param {Day} day
 * @returns {Column}
 */
const toColumn = (day) => ({
  label: new Date(day.date + "T12:00").toLocaleDateString(undefined, { day: "numeric", month: "short" }),
  values: series.map(({ statuses }) => sum(statuses.map((status) => day.counts[status] ?? 0))),
});

/** @param {Column[]} columns */
function plot(columns) {
  const most = Math.max(4, ...columns.map((c) => sum(c.values)));
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(most / 4)));
  const top = Math.ceil(most / step) * step;
  const bar = (/** @type {Column} */ { label, values }) =>
    h("div", { title: `${label}: ` + values.map((n, i) => `${n} ${series[i].name.toLowerCase()}`).join(", ") }, ...values.map((n, i) => {
      const piece = h("div", series[i].tone);
      piece.style.height = `${(100 * n) / top}%`;
      return n > 0 && piece;
    }));
  return h("div", { class: "plot muted", "aria-hidden": "true" },
    h("div", "scale", ...[top, top / 2, 0].map((n) => h("span", {}, String(n)))),
    h("div", "bars", ...columns.map(bar)),
    h("div", "dates", h("span", {}, columns[0].label), h("span", {}, "Today")));
}

/**
 * The same numbers for a screen reader.
 * @param {Column[]} columns
 */
const table = (columns) =>
  h("div", "unseen", h("table", {},
    h("tr", {}, ...["Day", ...series.map((s) => s.name)].map((name) => h("th", { scope: "col" }, name))),
    ...columns.map((c) => h("tr", {}, h("th", { scope: "row" }, c.label), ...c.values.map((n) => h("td", {}, String(n)))))));

/**
 * Questions a day, by outcome.
 * @param {AbortSignal} signal
 * @param {number} count days
 */
export function chart(signal, count) {
  const body = h("div", "chart");
  watch(signal, ["asked", "settled"], async () => {
    /** @type {{days: Day[]}} */
    const { days } = await api("GET", `history/days?count=${count}&offset=${-new Date().getTimezoneOffset()}`);
    const columns = days.map(toColumn);
    const totals = series.map(({ name, tone }, i) =>
      h("div", {}, h("dt", "muted small", h("span", `swatch ${tone}`), name), h("dd", {}, String(sum(columns.map((c) => c.values[i]))))));
    fill(body, h("dl", "totals", ...totals), plot(columns), table(columns));
  });
  return panel("Questions", h("span", "muted small", `Last ${count} days`), body);
}
