// A part of the page that the server fills. It keeps itself current, and says so when it cannot.

import { reason } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { emit, listen } from "../lib/live.js";
import { button } from "./controls.js";
import { note } from "./layout.js";

const RETRY = 5000;
/** Lets a burst of events cost one load. */
const PAUSE = 100;

/** @type {Set<HTMLElement>} */
const failing = new Set();

/** Reports whether any part failed to load. The event "health" tells of a change. */
export const outOfDate = () => failing.size > 0;

/**
 * Runs load now and after each event of those kinds, never twice at once.
 * @param {AbortSignal} signal
 * @param {string} what names the part in a failure, such as "History"
 * @param {string[]} kinds
 * @param {HTMLElement} content which load fills
 * @param {() => Promise<void>} load
 */
export function loaded(signal, what, kinds, content, load) {
  const notice = h("div", { class: "failure", role: "alert" });
  const element = h("div", "loaded loading", notice, content);
  let retry = 0;
  let wanted = false;
  /** @type {Promise<void> | undefined} */
  let running;

  /** @param {string} problem empty if there is none */
  function report(problem) {
    clearTimeout(retry);
    const failed = problem !== "" && !signal.aborted;
    if (failed) {
      failing.add(element);
      retry = setTimeout(refresh, RETRY);
    } else {
      failing.delete(element);
    }
    element.classList.toggle("failed", failed);
    if (!failed) element.classList.remove("loading");
    fill(notice, failed && note("alert", "", h("strong", {}, `${what} could not be loaded. `), problem),
      failed && button("Try again", refresh, { kind: "slim", about: `to load ${what.toLowerCase()}` }));
    emit("health");
  }

  async function run() {
    while (wanted && !signal.aborted) {
      wanted = false;
      report(await load().then(() => "", reason));
      await new Promise((resolve) => setTimeout(resolve, PAUSE));
    }
  }

  function refresh() {
    wanted = true;
    return (running ??= run().finally(() => (running = undefined)));
  }

  listen(signal, [...kinds, "reset"], refresh);
  signal.addEventListener("abort", () => report(""));
  refresh();
  return { element, refresh };
}
