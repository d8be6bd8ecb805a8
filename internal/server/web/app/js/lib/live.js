// One stream of events keeps every part of the page current.

import { api } from "./api.js";

/** @typedef {"connecting" | "live" | "offline"} Stream */

const RETRY = 1500;
/** The server pings more than twice in this time, so a stream that is silent for so long is dead. */
const SILENCE = 25_000;
/** Words such as "5 min ago" grow old with no event. */
const REFRESH = 30_000;

const changes = new EventTarget();

/** @param {string} kind */
export const emit = (kind) => changes.dispatchEvent(new Event(kind));

/**
 * @param {AbortSignal} signal
 * @param {string[]} kinds the server's kinds of event, or "reset" when anything may have changed
 * @param {() => void} listener
 */
export function listen(signal, kinds, listener) {
  for (const kind of kinds) changes.addEventListener(kind, listener, { signal });
}

/**
 * Follows the server's events from a cursor on, until the signal ends it.
 * @param {AbortSignal} signal
 * @param {number} cursor
 * @param {(state: Stream) => void} report
 * @returns {() => void} connects again at once
 */
export function connect(signal, cursor, report) {
  /** @type {EventSource | undefined} */
  let source;
  let timer = 0;

  function close() {
    source?.close();
    clearTimeout(timer);
  }
  function lost() {
    close();
    report("offline");
    api("GET", "session").catch(() => {}); // finds out if this device was signed out
    timer = setTimeout(open, RETRY);
  }
  function heard() {
    clearTimeout(timer);
    timer = setTimeout(lost, SILENCE);
  }
  function open() {
    close();
    // A hidden tab holds no stream: browsers allow only six connections to a server.
    if (document.hidden) report("connecting");
    if (document.hidden || signal.aborted) return;
    source = new EventSource(`/api/v1/events?after=${cursor}`);
    source.onopen = () => {
      heard();
      report("live");
      emit("reset");
    };
    source.onmessage = (message) => {
      const event = JSON.parse(message.data);
      cursor = event.cursor;
      heard();
      emit(event.kind);
    };
    source.addEventListener("ping", heard);
    source.onerror = lost;
    heard();
  }

  open();
  const refresh = setInterval(() => document.hidden || emit("reset"), REFRESH);
  document.addEventListener("visibilitychange", open, { signal });
  addEventListener("online", open, { signal });
  addEventListener("offline", lost, { signal });
  signal.addEventListener("abort", () => {
    close();
    clearInterval(refresh);
  });
  return open;
}
