// The kill switches: for everything, for one machine and for one run.

import { api } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { ago } from "./format.js";
import { watch } from "./live.js";
import { button, confirmThen, panel, row, toast } from "./ui.js";

/** @import { Agents, Kill, Machine, Run, Scope } from "./types.js" */

const everything = { machineId: "", session: "" };

/**
 * @param {Kill[]} kills
 * @param {Scope} scope
 */
const find = (kills, scope) => kills.find((k) => k.machineId === scope.machineId && k.session === scope.session);

/**
 * @param {Scope} scope
 * @param {boolean} on
 */
async function setKill({ machineId, session }, on) {
  await api("PUT", "kill", { on, machineId, session });
  toast(on ? "Stopped" : "Resumed");
}

/**
 * The switch for everything, and the banner that shows while it is on.
 * @param {AbortSignal} signal
 */
export function masterSwitch(signal) {
  const control = h("div", "master");
  const banner = h("div", { class: "banner", role: "alert" });
  const resume = () => confirmThen("Resume all agents?", "Machines and runs that were stopped one by one stay stopped.", "Resume", () => setKill(everything, false));
  const show = (/** @type {Kill | undefined} */ kill) => {
    fill(control, kill
      ? button("Resume all", resume, { icon: "play", about: "agents", key: "all" })
      : button("Stop all", () => setKill(everything, true), { kind: "danger", icon: "stop", about: "agents", key: "all" }));
    fill(banner, kill && h("p", "note", icon("stop"),
      h("span", {}, h("strong", {}, "All agents are stopped. "), `${kill.by} did this ${ago(kill.createdAt)}. Their calls are refused until you resume.`)));
  };
  show(undefined);
  watch(signal, ["kill"], async () => show(find((await api("GET", "agents")).kills, everything)));
  return { control, banner };
}

/**
 * @param {Kill[]} kills
 * @param {Scope} scope
 * @param {string} about
 */
function controls(kills, scope, about) {
  const own = find(kills, scope);
  const stopped = own ?? find(kills, { ...scope, session: "" }) ?? find(kills, everything);
  const options = { kind: "slim", about, key: scope.machineId + scope.session };
  return [stopped && h("span", "pill stopped", "Stopped"), (own || !stopped) && button(own ? "Resume" : "Stop", () => setKill(scope, !own), options)];
}

/**
 * @param {Machine} machine
 * @param {Run[]} runs
 * @param {Kill[]} kills
 */
function machineRows(machine, runs, kills) {
  const seen = machine.seenAt ? `Seen ${ago(machine.seenAt)}` : "Not connected yet";
  const runRow = (/** @type {Run} */ run) => {
    const name = run.agent || "Agent";
    const line = row("agent", name, `Run ${run.session.slice(0, 8)} · ${ago(run.seenAt)}`, ...controls(kills, run, `${name} on ${machine.name}`));
    line.classList.add("nested");
    return line;
  };
  return [row("machine", machine.name, seen, ...controls(kills, { machineId: machine.id, session: "" }, `every agent on ${machine.name}`)), ...runs.map(runRow)];
}

/** @param {AbortSignal} signal */
export function agents(signal) {
  const list = h("ul", "rows");
  const count = h("span", "muted small");
  watch(signal, ["kill", "machine", "run", "asked"], async () => {
    /** @type {Agents} */
    const { machines, runs, kills } = await api("GET", "agents");
    count.textContent = `${runs.length} in the last hour`;
    fill(list, ...machines.flatMap((m) => machineRows(m, runs.filter((run) => run.machineId === m.id), kills)),
      machines.length === 0 && h("li", "empty muted", "No machine is connected."));
  });
  return panel("Agents", count, list);
}
