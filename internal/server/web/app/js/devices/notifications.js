// This device's notifications, and a question to try them with.

import { api } from "../lib/api.js";
import { button } from "../ui/controls.js";
import { row } from "../ui/layout.js";
import * as push from "./push.js";

/** @import { Session } from "../lib/types.js" */

export async function sendTest() {
  await api("POST", "questions/test");
  location.hash = "#/";
  scrollTo(0, 0);
}

/**
 * @param {boolean} subscribed
 * @param {Session} session
 */
export function notificationRow(subscribed, session) {
  const obstacle = push.obstacle();
  const options = { kind: "slim", about: "notifications", key: "push" };
  if (subscribed && !obstacle) {
    return row("bell", "Notifications are on", "It rings when an agent asks.",
      button("Test", sendTest, { ...options, kind: "slim quiet", key: "test" }), button("Turn off", push.disable, options));
  }
  return row("bell", "Notifications are off", obstacle || "You see questions only while Gate is open.",
    !obstacle && button("Turn on", () => push.enable(session), { ...options, kind: "slim primary" }));
}
