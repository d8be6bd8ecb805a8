// The dialogs that give a machine a key, and take it away.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { copyable } from "../ui/controls.js";
import { keptDialog, whileOpen } from "../ui/dialog.js";
import { note } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";
import { askName, confirmThen } from "../ui/prompts.js";

/** @import { Agents, Machine, Session } from "../lib/types.js" */

/**
 * The server may be restarted under another address while this is open, and the command follows.
 * @param {Machine} machine
 * @param {string} key
 */
function showKey(machine, key) {
  const [login, progress] = [h("div", "stack"), h("div", { role: "status" })];
  const holder = h("div");
  const box = keptDialog(`Connect ${machine.name}`, holder, h("p", {}, "Paste this key when gate login asks. It is shown only now."), copyable(key, "the key"), progress);
  holder.append(loaded(whileOpen(box), "The command", ["machine"], login, async () => {
    /** @type {[Session, Agents]} */
    const [{ url, machineProblem }, { machines }] = await Promise.all([api("GET", "session"), api("GET", "agents")]);
    if (machineProblem) fill(login, note("alert", "advice", machineProblem));
    else fill(login, h("p", {}, "Run this on the machine, in a terminal of your own:"), copyable(`gate login --url ${url}`, "the command"));
    const connected = machines.some(({ id, seenAt }) => id === machine.id && seenAt > 0);
    fill(progress, connected ? note("check", "good", "Connected. Now run gate install there, if you have not.") : note("clock", "muted", "Waiting for it to connect…"));
  }).element);
}

export function addMachine() {
  askName("Connect a machine", "", "Make its key", async (name) => {
    const { machine, key } = await api("POST", "machines", { name });
    showKey(machine, key);
  });
}

/** @param {Machine} machine */
export async function revokeMachine({ id, name }) {
  /** @type {Agents} */
  const { kills } = await api("GET", "agents");
  const stopped = kills.some(({ machineId }) => ["", id].includes(machineId));
  confirmThen(`Revoke ${name}?`, [
    "Its key stops working, so its agents ask at the desk and no kill switch here reaches them.",
    stopped && "A kill switch is on for it. Revoking lifts that, so its agents can work again. To keep them stopped, leave the key as it is.",
  ], "Revoke", () => api("DELETE", `machines/${id}`));
}
