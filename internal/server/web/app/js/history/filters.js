// The search over history. It lives in the address, so that it survives a reload and can be linked to.

import { parameters } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { endingNames } from "../questions/ending.js";
import { button, field, select } from "../ui/controls.js";

/**
 * The start of a day in this browser's time zone, where a day may have 23 or 25 hours.
 * @param {string} date such as 2026-03-29
 * @param {number} later days
 */
function midnight(date, later) {
  const day = new Date(`${date}T00:00`);
  return String(day.setDate(day.getDate() + later));
}

/** @param {Record<string, string>} values */
const withoutEmpty = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));

/** @param {() => void} changed */
export function filters(changed) {
  const address = parameters();
  const given = (/** @type {string} */ name) => address.get(name) ?? "";
  const text = h("input", { type: "search", "aria-label": "Search commands, places and devices", placeholder: "Search", maxlength: 120, value: given("q") });
  const status = select({ "": "Any ending", ...endingNames }, given("status"), { "aria-label": "Ending" });
  const [from, to] = ["from", "to"].map((name) => h("input", { type: "date", name, min: "2000-01-01", max: "9999-12-31", value: given(name) }));
  let run = { machine: given("machine"), session: given("session") };
  const chip = button(`Run ${run.session}`, () => {
    run = { machine: "", session: "" };
    text.focus();
    apply();
  }, { kind: "slim chip", icon: "cross", about: "only: show all runs" });
  chip.hidden = !run.session;

  const values = () => ({ q: text.value, status: status.value, from: from.value, to: to.value, ...run });
  function apply() {
    const query = String(withoutEmpty(values()));
    history.replaceState(history.state, "", query ? `#/history?${query}` : "#/history");
    chip.hidden = !run.session;
    changed();
  }

  // A year that is still being typed, such as 0020, is no bound yet.
  const bound = (/** @type {HTMLInputElement} */ input, /** @type {number} */ later) => (input.value && input.validity.valid ? midnight(input.value, later) : "");
  return {
    element: h("div", { class: "filters", role: "search", input: apply }, text, status, field("From", from), field("To", to), chip),
    /** The same filter as the server takes it. */
    query: () => withoutEmpty({ ...values(), from: bound(from, 0), to: bound(to, 1) }),
  };
}
