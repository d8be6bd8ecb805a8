// The dialogs that bring in a machine or a device.

import { api } from "./api.js";
import { drawing, h, icon } from "./dom.js";
import { watch } from "./live.js";
import { copyable, dialog, field, form, toast } from "./ui.js";

/** @import { Agents, Device, Session } from "./types.js" */

/** @param {HTMLDialogElement} box */
function whileOpen(box) {
  const life = new AbortController();
  box.addEventListener("close", () => life.abort());
  return life.signal;
}

/**
 * @param {string} title
 * @param {string} value
 * @param {string} verb
 * @param {(name: string) => Promise<unknown>} submit
 */
export function askName(title, value, verb, submit) {
  const name = h("input", { value, required: true, maxlength: 60, autofocus: true, autocomplete: "off" });
  const box = dialog(title, form("stack", () => submit(name.value).then(() => box.close()), field("Name", name), h("div", "buttons", h("button", "button primary", verb))));
}

/** @param {Session} session */
export function addMachine(session) {
  askName("Connect a machine", "", "Make its key", async (name) => {
    const { machine, key } = await api("POST", "machines", { name });
    const progress = h("p", { class: "note muted", role: "status" }, icon("clock"), "Waiting for it to connect…");
    const box = dialog(`Connect ${machine.name}`,
      h("p", {}, "Run this on the machine, in a terminal of your own:"), copyable(`gate login --url ${session.url}`, "the command"),
      h("p", {}, "Paste this key when it asks. It is shown only now."), copyable(key, "the key"), progress);
    watch(whileOpen(box), ["machine"], async () => {
      /** @type {Agents} */
      const { machines } = await api("GET", "agents");
      if (!machines.some((m) => m.id === machine.id && m.seenAt)) return;
      progress.className = "note good";
      progress.replaceChildren(icon("check"), "Connected. Now run gate install there, if you have not.");
    });
  });
}

/** @param {boolean[][]} rows */
const qrCode = (rows) =>
  drawing(`0 0 ${rows.length} ${rows.length}`, rows.flatMap((line, y) => line.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ""))).join(""), "qr");

/** @param {Session} session */
const httpsAdvice = (session) =>
  h("div", "advice stack",
    h("p", {}, h("strong", {}, "A phone needs an HTTPS address. "), `This server is at ${session.url}. With Tailscale, run this, then restart gate-server with --url and the address it prints.`),
    copyable(`tailscale serve --bg ${new URL(session.url).port || 80}`, "the command"));

/** @param {Session} session */
export async function pairDevice(session) {
  const listed = async () => /** @type {Device[]} */ ((await api("GET", "devices")).devices);
  const [before, { link, token, qr, expiresInSeconds }] = await Promise.all([listed(), api("POST", "invitations")]);
  const box = dialog("Pair a device",
    session.phoneReady ? qrCode(qr) : httpsAdvice(session),
    h("p", {}, session.phoneReady ? "Scan this with the phone's camera, or open the link on it." : "This link signs in another browser that can reach it."),
    copyable(link, "the link"),
    h("p", {}, "On an iPhone, open the address alone, tap Share, then Add to Home Screen, and enter this code in that app."),
    copyable(token.match(/.{4}/g).join("-"), "the code"),
    h("p", "muted small", `It signs in one device, once, within ${expiresInSeconds / 60} minutes.`));
  watch(whileOpen(box), ["device"], async () => {
    const added = (await listed()).find((device) => !before.some((old) => old.id === device.id));
    if (!added) return;
    box.close();
    toast(`${added.name} is paired`);
  });
}

export async function sendTest() {
  await api("POST", "questions/test");
  location.hash = "#/";
}
