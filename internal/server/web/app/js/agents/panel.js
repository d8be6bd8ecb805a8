// The machines and their runs, each with its own switch.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { ago, count, dotted, moment } from "../lib/format.js";
import { otherOwner } from "../lib/me.js";
import { agentName, runTag } from "../questions/particulars.js";
import { button } from "../ui/controls.js";
import { emptyRow, panel, row } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";
import { confirmResume, confirmStop, switchesOver, switchName } from "./switches.js";

/** @import { Agents, Kill, Machine, Run, Scope } from "../lib/types.js" */

/**
 * @param {Kill[]} kills
 * @param {Scope} scope
 */
function standing(kills, scope) {
  const { own, wider } = switchesOver(kills, scope);
  if (!own && !wider) return null;
  const confirmed = [own, wider].some((kill) => kill?.confirmed.includes(scope.machineId));
  const switches = [own && "its own switch", wider && switchName(wider)].filter(Boolean).join(" and ");
  return h("span", "standing",
    h("span", { class: "pill", "data-ending": confirmed ? "stopped" : "expired" }, confirmed ? "Stopped" : "Stop not confirmed"),
    confirmed && `by ${switches}`);
}

/**
 * @param {Kill[]} kills
 * @param {Scope} scope
 * @param {string} target
 */
function control(kills, scope, target) {
  const { own, wider } = switchesOver(kills, scope);
  const options = { kind: "slim", about: target, key: scope.machineId + scope.session };
  if (own?.locked) return h("span", "muted small", `Set by ${own.by}`);
  if (own) return button("Resume", () => confirmResume(scope, target), options);
  return button(wider ? "Keep stopped" : "Stop", () => confirmStop(scope, target), options);
}

/**
 * @param {Run} run
 * @param {Machine} machine
 * @param {Kill[]} kills
 */
function runRow(run, machine, kills) {
  const name = agentName(run);
  const detail = h("span", {}, dotted(run.repo, run.branch, run.startedAt > 0 && `since\u00a0${moment(run.startedAt)}`), standing(kills, run));
  const history = `#/history?${new URLSearchParams({ machine: run.machineId, session: run.session })}`;
  const line = row("agent", h("a", { href: history, title: "Its history" }, name, runTag(run)), detail, control(kills, run, `${name} (run ${run.run}) on ${machine.name}`));
  line.classList.add("nested");
  return line;
}

/**
 * @param {Machine} machine
 * @param {Kill[]} kills
 */
function machineRow(machine, kills) {
  const { id, name, seenAt } = machine;
  const scope = { machineId: id, session: "" };
  const detail = h("span", {}, dotted(otherOwner(machine), seenAt ? `Seen ${ago(seenAt)}` : "Not connected yet"), standing(kills, scope));
  return row("machine", name, detail, control(kills, scope, `every agent on ${name}`));
}

/** @param {AbortSignal} signal */
export function agentsPanel(signal) {
  const list = h("ul", "rows");
  const total = h("span", "muted small");
  const { element } = loaded(signal, "Agents", ["kill", "confirmed", "machine", "run", "asked"], list, async () => {
    /** @type {Agents} */
    const { machines, runs, kills } = await api("GET", "agents");
    total.textContent = count(runs.length, "recent run");
    const runsOn = (/** @type {Machine} */ machine) => runs.filter((run) => run.machineId === machine.id).map((run) => runRow(run, machine, kills));
    fill(list, ...machines.flatMap((machine) => [machineRow(machine, kills), ...runsOn(machine)]), machines.length === 0 && emptyRow("No machine is connected."));
  });
  return panel("Agents", total, element);
}
