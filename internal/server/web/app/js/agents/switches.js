// The kill switches: for everything, for one machine and for one run.

import { api } from "../lib/api.js";
import { count } from "../lib/format.js";
import { emit } from "../lib/live.js";
import { isMine, me } from "../lib/me.js";
import { confirmThen } from "../ui/prompts.js";
import { toast } from "../ui/toast.js";

/** @import { Agents, Kill, Scope } from "../lib/types.js" */

export const everything = { machineId: "", session: "" };

/**
 * @param {Scope} outer
 * @param {Scope} inner
 */
const covers = (outer, inner) => ["", inner.machineId].includes(outer.machineId) && ["", inner.session].includes(outer.session);

/**
 * Sorts the switches that are on by how they bear on a scope.
 * @param {Kill[]} kills
 * @param {Scope} scope
 */
export function switchesOver(kills, scope) {
  const own = kills.find((kill) => covers(kill, scope) && covers(scope, kill));
  const others = kills.filter((kill) => kill !== own);
  return { own, wider: others.find((kill) => covers(kill, scope)), narrower: others.filter((kill) => covers(scope, kill)) };
}

/**
 * Returns Stop all, if it is on. A member's is made of the switches of all their machines.
 * @param {Pick<Agents, "kills" | "machines">} agents
 * @returns {Kill | undefined}
 */
export function stopAll({ kills, machines }) {
  const { own } = switchesOver(kills, everything);
  const each = kills.filter(({ session }) => session === "");
  const allOfMine = me.role === "member" && each.length > 0 && each.length === machines.filter(isMine).length;
  if (own || !allOfMine) return own;
  return { ...each[0], confirmed: each.flatMap((kill) => kill.confirmed), locked: each.every((kill) => kill.locked) };
}

/** @param {Kill} kill one that is wider than a run */
export const switchName = (kill) => (kill.machineId ? "its machine's switch" : "Stop all");

/**
 * @param {Scope} scope
 * @param {boolean} on
 * @returns {Promise<{kills: Kill[]}>}
 */
export async function setSwitch({ machineId, session }, on) {
  try {
    return await api("PUT", "kill", { on, machineId, session });
  } finally {
    emit("kill"); // the stream of events may be down, and a request without a reply may still have counted
  }
}

/**
 * The dialog names its target, so that a tap on a list that has just moved stops nothing by mistake.
 * @param {Scope} scope
 * @param {string} target
 */
export function confirmStop(scope, target) {
  confirmThen(`Stop ${target}?`, ["Its calls are refused until you resume it under Agents. A command that is already running goes on."], "Stop", () => setSwitch(scope, true));
}

/**
 * Says what stays stopped without a scope's own switch.
 * @param {Kill[]} kills
 * @param {Scope} scope
 */
function remainder(kills, scope) {
  const { wider, narrower: within } = switchesOver(kills, scope);
  const liftsMachines = me.role === "member" && scope.machineId === "";
  const narrower = within.filter((kill) => !liftsMachines || kill.session || kill.locked);
  if (wider) return `It stays stopped by ${switchName(wider)}.`;
  const [machines, runs] = [narrower.filter((kill) => !kill.session), narrower.filter((kill) => kill.session)];
  const left = [machines.length > 0 && count(machines.length, "machine"), runs.length > 0 && count(runs.length, "run")].filter(Boolean);
  return narrower.length > 0 ? `${left.join(" and ")} that ${me.inTeam ? "someone" : "you"} stopped separately will stay stopped.` : "";
}

/**
 * @param {Scope} scope
 * @param {string} target
 */
export async function confirmResume(scope, target) {
  const { kills } = await api("GET", "agents");
  confirmThen(`Resume ${target}?`, [remainder(kills, scope) || "Calls will go through again."], "Resume", async () => {
    toast(remainder((await setSwitch(scope, false)).kills, scope) || "Resumed");
  }, "primary");
}
