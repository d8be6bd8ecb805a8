// Says whether what the page shows is current.

import { fill, h, say } from "../lib/dom.js";
import { connect, listen } from "../lib/live.js";
import { button } from "../ui/controls.js";
import { note } from "../ui/layout.js";
import { outOfDate } from "../ui/loaded.js";

/** @import { Stream } from "../lib/live.js" */

const labels = { connecting: "Connecting", live: "Live", stale: "Out of date", offline: "Offline" };

/**
 * Connects to the server's events. It returns a light for the header, and a banner that shows while offline.
 * @param {AbortSignal} signal
 * @param {number} cursor
 */
export function connectionStatus(signal, cursor) {
  const light = h("span", { class: "connection muted small", role: "status" });
  const banner = h("div", { class: "banner offline", role: "alert" });
  /** @type {Stream} */
  let stream = "connecting";

  function show() {
    const state = stream === "live" && outOfDate() ? "stale" : stream;
    say(light, labels[state]);
    document.body.dataset.connection = state;
    fill(banner, state === "offline" && h("div", {},
      note("alert", "grow", h("strong", {}, "The server cannot be reached. "), "What you see may be out of date."),
      button("Try again", reconnect, { kind: "slim", about: "to connect" })));
  }

  const reconnect = connect(signal, cursor, (state) => {
    stream = state;
    show();
  });
  listen(signal, ["health"], show);
  show();
  return { light, banner };
}
