// The first steps. Each is ticked only when the server has seen it done.

import { addMachine } from "../devices/machines.js";
import { notificationRow, sendTest } from "../devices/notifications.js";
import { pairDevice } from "../devices/pairing.js";
import * as push from "../devices/push.js";
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { button } from "../ui/controls.js";
import { panel, row } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Agents, Session } from "../lib/types.js" */
/** @import { Icon } from "../ui/icons.js" */

/**
 * @param {boolean} done
 * @param {Icon} picture
 * @param {string} title
 * @param {string} detail
 * @param {Child[]} controls
 */
function step(done, picture, title, detail, ...controls) {
  const line = row(done ? "check" : picture, title, done ? "Done" : detail, !done && h("div", "ways", ...controls));
  line.classList.toggle("calm", done);
  return line;
}

/**
 * @param {Agents["setup"]} done
 * @param {Session} session
 */
function steps(done, session) {
  const action = (/** @type {string} */ verb, /** @type {() => unknown} */ work) => button(verb, work, { kind: "slim", key: verb });
  return panel("Get started", null, h("ol", "rows steps",
    step(done.machine, "machine", "Connect a machine", "Make a key for where your agents run.", action("Connect", addMachine)),
    step(done.push, "bell", "Get notifications", push.obstacle() || "Here, or on a phone that you pair.",
      !push.obstacle() && action("Turn on", () => push.enable(session)), action("Pair a phone", pairDevice)),
    step(done.answered, "message", "Answer a question", "Send yourself a harmless one.", action("Send a test", sendTest))));
}

/**
 * Shown until a machine has connected and a person has answered. After that, a reminder if no device would ring.
 * @param {AbortSignal} signal
 * @param {Session} session
 */
export function setup(signal, session) {
  const holder = h("div");
  const { element } = loaded(signal, "The first steps", ["machine", "device", "settled"], holder, async () => {
    /** @type {Agents} */
    const { setup: done } = await api("GET", "agents");
    if (done.machine && done.answered) fill(holder, !done.push && h("ul", "panel rows", notificationRow(false, session)));
    else fill(holder, steps(done, session));
  });
  element.classList.add("setup");
  return element;
}
