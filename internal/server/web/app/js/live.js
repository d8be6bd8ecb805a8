// One stream of events keeps every part of the page current.

import { api } from "./api.js";

const changes = new EventTarget();

/** @param {string} kind */
const emit = (kind) => changes.dispatchEvent(new Event(kind));

/**
 * Follows the server's events from a cursor on, until the signal ends it.
 * @param {AbortSignal} signal
 * @param {number} cursor
 * @param {(live: boolean) => void} report
 */
export function connect(signal, cursor, report) {
  /** @type {EventSource | undefined} */
  let source;
  let retry = 0;
  const close = () => {
    source?.close();
    clearTimeout(retry);
  };
  const open = () => {
    close();
    // A hidden tab holds no stream: browsers allow only six connections to a server.
    if (signal.aborted || document.hidden) return;
    source = new EventSource(`/api/v1/events?after=${cursor}`);
    source.onopen = () => {
      report(true);
      emit("reset");
    };
    source.onmessage = (message) => {
      const event = JSON.parse(message.data);
      cursor = event.cursor;
      emit(event.kind);
    };
    source.onerror = () => {
      close();
      report(false);
      api("GET", "session").catch(() => {}); // finds out if this device was signed out
      retry = setTimeout(open, 1500);
    };
  };
  open();
  const tick = setInterval(() => document.hidden || emit("reset"), 30_000); // for "5 min ago"
  document.addEventListener("visibilitychange", open, { signal });
  signal.addEventListener("abort", () => {
    close();
    clearInterval(tick);
  });
}

/**
 * Runs load now and after each event of those kinds, never twice at once.
 * @param {AbortSignal} signal
 * @param {string[]} kinds
 * @param {() => Promise<void>} load
 * @returns {() => void} runs it again
 */
export function watch(signal, kinds, load) {
  let running = false;
  let wanted = false;
  const run = async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted && !signal.aborted) {
      wanted = false;
      await load().catch(console.warn); // the header shows a lost connection, and its return loads again
      await new Promise((resolve) => setTimeout(resolve, 150));
    }
    running = false;
  };
  for (const kind of [...kinds, "reset"]) changes.addEventListener(kind, run, { signal });
  run();
  return run;
}
