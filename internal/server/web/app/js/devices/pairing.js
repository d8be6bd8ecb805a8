// The dialog that signs in another device.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { now } from "../lib/format.js";
import { me } from "../lib/me.js";
import { button, copyable } from "../ui/controls.js";
import { dialog, whileOpen } from "../ui/dialog.js";
import { drawing } from "../ui/icons.js";
import { loaded } from "../ui/loaded.js";
import { toast } from "../ui/toast.js";

/** @import { Device, Person, Session } from "../lib/types.js" */
/** @typedef {{link: string, token: string, qr: boolean[][], expiresInSeconds: number, madeAt: number, url: string}} Invitation */

/** @param {boolean[][]} rows */
const qrCode = (rows) =>
  drawing(`0 0 ${rows.length} ${rows.length}`, rows.flatMap((line, y) => line.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ""))).join(""), "qr");

/** @param {string} url */
const httpsAdvice = (url) =>
  h("div", "advice stack",
    h("p", {}, h("strong", {}, "A phone needs an HTTPS address. "), `This server is at ${url}. With Tailscale, run this, then restart gate-server with --url and the address it prints.`),
    copyable(`tailscale serve --bg ${new URL(url).port || 80}`, "the command"));

/**
 * @param {Invitation} invitation
 * @param {Session} session
 */
const instructions = ({ link, token, qr, expiresInSeconds }, { url, phoneReady }) => [
  phoneReady ? qrCode(qr) : httpsAdvice(url),
  h("p", {}, phoneReady ? "Scan this with the phone's camera, or open the link on it." : "This link signs in another browser that can reach it."),
  copyable(link, "the link"),
  h("p", {}, "On an iPhone, open the address alone, tap Share, then Add to Home Screen, and enter this code in that app."),
  copyable(token.replace(/.{4}(?=.)/g, "$&-"), "the code"),
  h("p", "muted small", `It signs in one device, once, within ${expiresInSeconds / 60} minutes.`),
];

export const pairDevice = () => pairFor(me);

/**
 * The server may be restarted under another address while this is open, and the link follows.
 * @param {Person} person whose device it will be
 */
export function pairFor(person) {
  /** @type {Invitation | undefined} */
  let invitation;
  /** @type {Device[] | undefined} */
  let before;
  const renew = () => {
    invitation = undefined;
    return refresh();
  };
  const [holder, body] = [h("div"), h("div", "stack")];
  const box = dialog(person.id === me.id ? "Pair a device" : `Sign in ${person.name}`, holder);
  const { element, refresh } = loaded(whileOpen(box), "The code", ["device"], body, async () => {
    /** @type {[Session, {devices: Device[]}]} */
    const [session, { devices }] = await Promise.all([api("GET", "session"), api("GET", "devices")]);
    const known = (before ??= devices);
    const added = devices.find((device) => device.person.id === person.id && !known.some(({ id }) => id === device.id));
    if (added) {
      toast(`${added.name} is paired`);
      return box.close();
    }
    if (invitation?.url !== session.url) invitation = { ...(await api("POST", `invitations?person=${person.id}`)), madeAt: now(), url: session.url };
    const current = /** @type {Invitation} */ (invitation);
    if (now() < current.madeAt + 1000 * current.expiresInSeconds) fill(body, ...instructions(current, session));
    else fill(body, h("p", {}, "The code has expired."), button("Make a new code", renew, { kind: "primary" }));
  });
  holder.append(element);
}
