// Times, counts and names, in words.

let skew = 0;

/** The server's time, so that a phone with a wrong clock counts down right. */
export const now = () => Date.now() + skew;

/** @param {number} serverTime */
export function setClock(serverTime) {
  skew = serverTime - Date.now();
}

/** @param {number | Date} time */
export const shortDate = (time) => new Date(time).toLocaleDateString(undefined, { day: "numeric", month: "short" }).replace(" ", "\u00a0");

/** @param {number} time */
export const timeOfDay = (time) => new Date(time).toLocaleTimeString(undefined, { hour: "numeric", minute: "2-digit" }).replace(" ", "\u00a0");

/** @param {number} time given by its date too, unless that is today */
export const moment = (time) => (new Date(time).toDateString() === new Date(now()).toDateString() ? timeOfDay(time) : `${shortDate(time)}, ${timeOfDay(time)}`);

/** @param {number} time */
export function ago(time) {
  const minutes = Math.floor((now() - time) / 60_000);
  if (minutes < 2) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return `on ${shortDate(time)}`;
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  if (seconds >= 3600) return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/**
 * @param {number} n
 * @param {string} noun whose plural ends in s
 */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string[]} names */
export const inWords = (names) => new Intl.ListFormat("en-GB").format(names);

/** @param {(string | false | undefined)[]} parts those that are empty are left out */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
