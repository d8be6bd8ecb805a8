import { api } from "./api.js";
import { addMachine, askName, pairDevice, sendTest } from "./connect.js";
import { fill, h } from "./dom.js";
import { ago } from "./format.js";
import { watch } from "./live.js";
import * as push from "./push.js";
import { button, confirmThen, panel, row } from "./ui.js";

/** @import { Agents, Device, Machine, Session } from "./types.js" */

/**
 * @param {Device} device
 * @param {Session} session
 */
export function notificationRow(device, session) {
  const obstacle = push.obstacle();
  if (device.push) {
    return row("bell", "Notifications are on", "It rings when an agent asks.",
      button("Test", sendTest, { kind: "slim quiet", about: "notifications", key: "test" }), button("Turn off", push.disable, { kind: "slim", about: "notifications", key: "push" }));
  }
  return row("bell", "Notifications are off", obstacle || "Without them, you see questions only while Gate is open.",
    !obstacle && button("Turn on", () => push.enable(session), { kind: "slim primary", about: "notifications", key: "push" }));
}

/**
 * @param {Device} device
 * @param {boolean} own
 */
function deviceRow({ id, name, seenAt, push: rings }, own) {
  const rename = () => askName("Rename device", name, "Rename", (name) => api("PATCH", `devices/${id}`, { name }));
  const signOut = () => confirmThen(`Sign out ${name}?`, "It will need a new link to sign in again.", "Sign out", () => api("DELETE", own ? "session" : `devices/${id}`));
  return row("phone", name, [own ? "This device" : `Seen ${ago(seenAt)}`, rings && "rings"].filter(Boolean).join(" · "),
    button("Rename", rename, { kind: "slim quiet", about: name, key: "rename" + id }), button("Sign out", signOut, { kind: "slim", about: name, key: id }));
}

/** @param {Machine} machine */
function machineRow({ id, name, seenAt }) {
  const consequence = "Its key stops working, so its hooks ask at the desk and no kill switch here reaches them.";
  const revoke = () => confirmThen(`Revoke ${name}?`, consequence, "Revoke", () => api("DELETE", `machines/${id}`));
  return row("machine", name, `${seenAt ? `Seen ${ago(seenAt)}` : "Not connected yet"} · pk_${id}`, button("Revoke", revoke, { kind: "slim", about: name, key: id }));
}

/**
 * @param {AbortSignal} signal
 * @param {Session} session
 */
export function devicesPage(signal, session) {
  const [here, deviceList, machineList] = [h("ul", "rows"), h("ul", "rows"), h("ul", "rows")];
  watch(signal, ["device"], async () => {
    /** @type {{devices: Device[]}} */
    const { devices } = await api("GET", "devices");
    fill(here, notificationRow(devices.find((d) => d.id === session.device.id) ?? session.device, session));
    fill(deviceList, ...devices.map((d) => deviceRow(d, d.id === session.device.id)));
  });
  watch(signal, ["machine"], async () => {
    /** @type {Agents} */
    const { machines } = await api("GET", "agents");
    fill(machineList, ...machines.map(machineRow), machines.length === 0 && h("li", "empty muted", "No machine is connected."));
  });
  return [
    panel("This device", null, here),
    panel("Devices that answer", button("Pair a device", () => pairDevice(session), { kind: "slim", icon: "plus" }), deviceList),
    panel("Machines that ask", button("Connect", () => addMachine(session), { kind: "slim", icon: "plus", about: "a machine" }), machineList),
  ];
}
