// Away: a question that nobody answers is parked, and the agent goes on with other work.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { dotted, inWords, moment } from "../lib/format.js";
import { isMine, me } from "../lib/me.js";
import { button, field, form, select } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { row } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";
import { toast } from "../ui/toast.js";

/** @import { Agents, Away } from "../lib/types.js" */

const HOUR = 3_600_000;
const spans = { 0: "Until I turn it off", [HOUR]: "1 hour", [4 * HOUR]: "4 hours", [12 * HOUR]: "12 hours", [24 * HOUR]: "1 day", [168 * HOUR]: "1 week" };

/** @param {string} machineId chosen at first; empty for all machines */
export async function askAway(machineId) {
  /** @type {Agents} */
  const { machines } = await api("GET", "agents");
  const where = select({ "": me.inTeam ? "All my machines" : "All machines", ...Object.fromEntries(machines.filter(isMine).map(({ id, name }) => [id, name])) }, machineId, { name: "machine" });
  const span = select(spans, "0", { name: "span" });
  const turnOn = async () => {
    await api("PUT", "away", { on: true, machineId: where.value, forMs: Number(span.value) });
    box.close();
    toast("Away is on");
  };
  const box = dialog("Turn on away", form("stack", turnOn,
    h("p", {}, "A question that you do not answer is parked here for a day, and the agent goes on with other work. A late yes lets it make that one call."),
    h("p", {}, "A call that risks only local work which Gate has just saved goes ahead, and can be undone."),
    field("Where", where), field("For how long", span), h("div", "buttons", h("button", "button primary", "Turn on"))));
}

/**
 * @param {Away} away
 * @param {string} machineId empty for all machines
 * @param {string} where
 * @param {string} exception
 */
function awayRow({ by, until, desk }, machineId, where, exception) {
  const detail = h("span", {}, dotted(desk ? "Set at its desk" : `Set by ${by}`, until > 0 && `until ${moment(until)}`), h("span", "line", exception));
  const back = () => api("PUT", "away", { on: false, machineId });
  const line = row("moon", `Away on ${where}`, detail, button("Turn off", back, { kind: "slim", about: `away on ${where}`, key: "away" + machineId }));
  line.classList.add("lit");
  return line;
}

/** @param {Agents} agents */
function awayRows({ away: all, machines: seen }) {
  const machines = seen.filter(isMine);
  const followsAll = (/** @type {Away} */ own) => !own.desk && own.by === all?.by && own.until === all.until;
  const back = machines.filter(({ away }) => !away).map(({ name }) => name);
  const apart = machines.flatMap(({ id, name, away }) => (away && !followsAll(away) ? [awayRow(away, id, name, "")] : []));
  if (all) return [awayRow(all, "", me.inTeam ? "all my machines" : "all machines", back.length > 0 ? `Except ${inWords(back)}` : ""), ...apart];
  // This does not say that away is off: a machine's config can turn it on with no word to the server.
  const offer = row("moon", "Going away?", "Let agents work on when you do not answer.",
    button("Set away", () => askAway(""), { kind: "slim", key: "away" }));
  return back.length > 0 ? [...apart, offer] : apart;
}

/** @param {AbortSignal} signal */
export function awayPanel(signal) {
  const list = h("ul", { class: "panel rows away", "aria-label": "Away" });
  return loaded(signal, "Away", ["away", "machine"], list, async () => fill(list, ...awayRows(await api("GET", "agents")))).element;
}
