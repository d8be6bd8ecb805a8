// The switch for everything, and the banner that says how far it has reached.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { ago, count, inWords } from "../lib/format.js";
import { me } from "../lib/me.js";
import { button } from "../ui/controls.js";
import { note } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";
import { confirmResume, everything, setSwitch, stopAll } from "./switches.js";

/** @import { Agents, Kill, Machine } from "../lib/types.js" */

/** More names than this would fill a phone's screen. */
const NAMED = 6;

/** @param {string[]} names */
const some = (names) => inWords(names.length > NAMED ? [...names.slice(0, NAMED - 1), `${names.length - NAMED + 1} more`] : names);

/** @param {Machine} machine */
const lastHeard = ({ name, seenAt }) => `${name} (${seenAt ? `seen ${ago(seenAt)}` : "never connected"})`;

/**
 * Only a machine that has confirmed the kill is called stopped.
 * @param {Kill} kill
 * @param {Machine[]} machines
 */
function reach(kill, machines) {
  const stopped = machines.filter(({ id }) => kill.confirmed.includes(id));
  const unsure = machines.filter((machine) => !stopped.includes(machine));
  let headline = "All agents are stopped.";
  if (me.role === "member") headline = "All your agents are stopped.";
  if (machines.length === 0) headline = "Stop all is on, but no machine is connected.";
  if (unsure.length > 0) headline = `Stop all has not reached ${count(unsure.length, "machine")} yet.`;
  return h("div", `banner ${unsure.length > 0 ? "partial" : "stopped"}`, h("div", {}, note("stop", "grow",
    h("strong", "line", headline),
    unsure.length > 0 && h("span", "line", `Agents may still be working on ${some(unsure.map(lastHeard))}.`),
    h("span", "line small", stopped.length > 0 && `Confirmed by ${some(stopped.map(({ name }) => name))}. `, `${kill.by} turned it on ${ago(kill.createdAt)}.`,
      kill.locked && " An approver or an admin can resume it."))));
}

/** @param {AbortSignal} signal */
export function masterSwitch(signal) {
  const control = h("div", "master");
  const report = h("div", { role: "status" });
  const showControl = (/** @type {boolean} */ on) => fill(control, on
    ? button("Resume all", () => confirmResume(everything, "all agents"), { icon: "play", about: "agents", key: "all" })
    : button("Stop all", () => setSwitch(everything, true), { kind: "danger", icon: "stop", about: "agents", key: "all" }));
  showControl(false);
  const { element } = loaded(signal, "The kill switches", ["kill", "confirmed", "machine"], report, async () => {
    /** @type {Agents} */
    const { kills, machines } = await api("GET", "agents");
    const own = stopAll({ kills, machines });
    showControl(own !== undefined);
    const nothingToStop = me.role === "member" && machines.length === 0;
    control.hidden = Boolean(own?.locked) || nothingToStop;
    fill(report, own && reach(own, machines));
  });
  element.classList.add("reach");
  return { control, banner: element };
}
