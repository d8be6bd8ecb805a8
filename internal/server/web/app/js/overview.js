import { agents } from "./agents.js";
import { api } from "./api.js";
import { chart } from "./chart.js";
import { addMachine, pairDevice, sendTest } from "./connect.js";
import { notificationRow } from "./devices.js";
import { fill, h } from "./dom.js";
import { recent } from "./history.js";
import { watch } from "./live.js";
import { button, panel, row } from "./ui.js";
import { waiting } from "./waiting.js";

/** @import { Icon } from "./dom.js" */
/** @import { Agents, Device, Session } from "./types.js" */

/**
 * @param {boolean} done
 * @param {Icon} picture
 * @param {string} title
 * @param {string} detail
 * @param {string} verb
 * @param {() => unknown} work
 */
function step(done, picture, title, detail, verb, work) {
  const line = row(done ? "check" : picture, title, done ? "Done" : detail, !done && button(verb, work, { kind: "slim primary", key: picture }));
  line.classList.toggle("calm", done);
  return line;
}

/**
 * The first steps, shown until a machine has connected and a question has been settled.
 * After that, a reminder if no device would ring.
 * @param {AbortSignal} signal
 * @param {Session} session
 */
function setup(signal, session) {
  const holder = h("div", "setup");
  watch(signal, ["machine", "device", "settled"], async () => {
    /** @type {[Agents, {devices: Device[]}, {questions: unknown[]}]} */
    const [{ machines }, { devices }, { questions }] = await Promise.all([api("GET", "agents"), api("GET", "devices"), api("GET", "history?limit=1")]);
    const [connected, rings, tried] = [machines.some((m) => m.seenAt), devices.some((d) => d.push), questions.length > 0];
    const reminder = !rings && notificationRow({ ...session.device, push: false }, session);
    if (connected && tried) return fill(holder, reminder && h("ul", "panel rows", reminder));
    fill(holder, panel("Get started", null, h("ol", "rows",
      step(connected, "machine", "Connect a machine", "Give the computer where your agents run a key.", "Connect", () => addMachine(session)),
      step(devices.length > 1 || matchMedia("(pointer: coarse)").matches, "phone", "Pair your phone", "Scan a code. There is no account to make.", "Pair", () => pairDevice(session)),
      reminder,
      step(tried, "message", "Try it", "Send yourself a harmless question.", "Send a test", sendTest))));
  });
  return holder;
}

/**
 * @param {AbortSignal} signal
 * @param {Session} session
 */
export const overviewPage = (signal, session) => [
  h("div", "columns",
    h("div", "stack", waiting(signal), setup(signal, session), recent(signal)),
    h("div", "stack", agents(signal), chart(signal, 14))),
];
