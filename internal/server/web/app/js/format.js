/** @import { Question, Status } from "./types.js" */

let skew = 0;

/** The server's time, so that a phone with a wrong clock counts down right. */
export const now = () => Date.now() + skew;

/** @param {number} serverTime */
export function setClock(serverTime) {
  skew = serverTime - Date.now();
}

/** @param {number} time */
export function ago(time) {
  const minutes = Math.floor((now() - time) / 60_000);
  if (minutes < 2) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return new Date(time).toLocaleDateString(undefined, { day: "numeric", month: "short" });
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  if (seconds >= 3600) return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @type {Record<Status, string>} */
export const statusNames = {
  pending: "Waiting",
  approved: "Approved",
  denied: "Denied",
  stopped: "Stopped",
  deferred: "Left to desk",
  answered: "Answered",
  expired: "Timed out",
  withdrawn: "Withdrawn",
  unheard: "No device",
  told: "Notice",
};

/**
 * Hooks add the project to their name, and a card shows it apart.
 * @param {Question} q
 */
export function agentName(q) {
  const suffix = ` - ${q.project}`;
  return (q.project && q.agent?.endsWith(suffix) ? q.agent.slice(0, -suffix.length) : q.agent) || "An agent";
}
