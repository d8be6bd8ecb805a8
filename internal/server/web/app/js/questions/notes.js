// What a card says of a question that is parked, or has ended.

import { askAway } from "../agents/away.js";
import { h } from "../lib/dom.js";
import { button } from "../ui/controls.js";
import { note } from "../ui/layout.js";
import { aftermath, endedBy, endingName } from "./ending.js";

/** @import { Question } from "../lib/types.js" */

/** @param {Question} q */
export function parkedNote({ parkedFor, runEnded }) {
  const cause = parkedFor === "held" ? "Held: this agent's host cannot ask at the desk. " : "Parked: the agent was told to do other work. ";
  return note("pause", "parking small", cause, runEnded ? "Its run has ended, so a yes counts only if the call is made again." : "A yes lets it make this call once.");
}

/**
 * Reports whether away would have kept this question for a late answer.
 * @param {Question} q
 */
export const offersAway = ({ status, parked, command, machineId, owner }) => status === "expired" && !parked && !owner && Boolean(command && machineId);

/**
 * @param {Question} q
 * @param {{tooLate: boolean, unsent: string, dismiss: () => void}} here what happened on this device
 */
export const endingNote = (q, { tooLate, unsent, dismiss }) => [
  h("strong", {}, endingName(q)),
  h("p", "small", endedBy(q), tooLate && ". Your answer did not count."),
  aftermath(q) && h("p", "small", aftermath(q)),
  offersAway(q) && !unsent && button("Set away", () => askAway(q.machineId), { kind: "slim offer", key: "away" }),
  q.cause === "person" && q.answer?.message && h("p", "words small", h("strong", {}, "Sent: "), q.answer.message),
  unsent && h("p", "words small", h("strong", {}, "Not sent: "), unsent),
  unsent && button("Dismiss", dismiss, { kind: "slim", key: "dismiss" }),
];
