import { takeParameter } from "../lib/address.js";
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { ago, dotted, moment } from "../lib/format.js";
import { isAdmin, isMine, me, otherOwner } from "../lib/me.js";
import { button } from "../ui/controls.js";
import { emptyRow, panel, row } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";
import { askName, confirmThen } from "../ui/prompts.js";
import { enterCode } from "./login.js";
import { addMachine, revokeMachine } from "./machines.js";
import { notificationRow } from "./notifications.js";
import { pairDevice } from "./pairing.js";

/** @import { Agents, Device, Machine, Session } from "../lib/types.js" */

/** @returns {Promise<Device[]>} */
const listDevices = async () => (await api("GET", "devices")).devices;

/**
 * @param {Device} device
 * @param {boolean} own
 */
async function signOut({ id, name, push: rings, person }, own) {
  const others = (await listDevices()).filter((other) => other.id !== id && other.person.id === person.id);
  let warning = "";
  if (rings && !others.some((other) => other.push)) warning = "No other device has notifications on, so nothing will ring.";
  if (others.length === 0) warning = "This is the last device. Without it nobody can answer or use a kill switch, until you run gate-server link on the server.";
  if (me.inTeam && warning) warning = others.length === 0 ? `This is the last device of ${person.name}.` : `No other device of ${person.name} has notifications on.`;
  confirmThen(`Sign out ${name}?`, ["It will need a new link to sign in again.", warning], "Sign out", async () => {
    await api("DELETE", own ? "session" : `devices/${id}`);
    if (own) dispatchEvent(new Event("signedout"));
  });
}

/**
 * @param {Device} device
 * @param {boolean} own
 */
function deviceRow(device, own) {
  const { id, name, seenAt, createdAt, push: rings, person } = device;
  const rename = () => askName("Rename device", name, "Rename", (name) => api("PATCH", `devices/${id}`, { name }));
  const detail = h("span", {}, dotted(person.id !== me.id && person.name, own ? "This device" : `Seen ${ago(seenAt)}`, rings && "rings"), h("span", "line", `Signed in since ${moment(createdAt)}`));
  return row("phone", name, detail,
    button("Rename", rename, { kind: "slim quiet", about: name, key: "rename" + id }),
    button("Sign out", () => signOut(device, own), { kind: "slim", about: name, key: id }));
}

/** @param {Machine} machine */
function machineRow(machine) {
  const { id, name, seenAt } = machine;
  return row("machine", name, dotted(otherOwner(machine), seenAt ? `Seen ${ago(seenAt)}` : "Not connected yet", `pk_${id}`),
    button("Revoke", () => revokeMachine(machine), { kind: "slim", about: name, key: id }));
}

/**
 * @param {AbortSignal} signal
 * @param {Session} session
 */
export function devicesPage(signal, session) {
  const code = takeParameter("code");
  if (code) enterCode(code);
  const [here, deviceList, machineList] = [h("ul", "rows"), h("ul", "rows"), h("ul", "rows")];
  const devices = loaded(signal, "Devices", ["device", "me"], deviceList, async () => {
    const all = await listDevices();
    const own = all.find(({ id }) => id === session.device.id);
    fill(here, me.inTeam && row("person", me.name, `Signed in as ${me.role === "member" ? "a" : "an"} ${me.role}`), own && notificationRow(own.push, session));
    fill(deviceList, ...all.map((device) => deviceRow(device, device === own)));
  });
  const machines = loaded(signal, "Machines", ["machine"], machineList, async () => {
    /** @type {Agents} */
    const { machines: seen } = await api("GET", "agents");
    const all = seen.filter((machine) => isAdmin() || isMine(machine));
    fill(machineList, ...all.map(machineRow), all.length === 0 && emptyRow("No machine is connected."));
  });
  return [
    panel("This device", null, here),
    panel("Devices that answer", button("Pair a device", pairDevice, { kind: "slim", icon: "plus" }), devices.element),
    panel("Machines that ask", button("Connect", addMachine, { kind: "slim", icon: "plus", about: "a machine" }), machines.element,
      h("ul", "rows", row("agent", "Over ssh or in a container", "gate login shows a short code.", button("Enter a code", () => enterCode(), { kind: "slim" })))),
  ];
}
