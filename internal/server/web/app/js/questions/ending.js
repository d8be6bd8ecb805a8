// How a question ended, in the words that cards, history and the chart share.

import { h } from "../lib/dom.js";

/** @import { Ending, Question } from "../lib/types.js" */

/** @type {Record<Ending, string>} */
export const endingNames = {
  approved: "Approved",
  approved_by_rule: "Approved by a rule",
  answered: "Answered",
  denied: "Denied",
  stopped: "Stopped",
  expired: "Timed out",
  deferred: "Left to the desk",
  withdrawn: "No longer waiting",
  unheard: "Nobody was signed in",
  told: "Notice",
};

/** @param {Question} q */
export const endingName = (q) => (q.status === "pending" ? "Waiting" : endingNames[q.status]);

/** @param {Question} q */
export const endingPill = (q) => h("span", { class: "pill", "data-ending": q.status }, endingName(q));

/**
 * Says who or what ended a question.
 * @param {Question} q
 */
export function endedBy({ status, cause, by }) {
  const decider = by ? `the rule ${by}` : "the policy";
  switch (cause) {
    case "person":
      return `By ${by}`;
    case "kill":
      return by ? `By ${by}, with a kill switch` : "By a kill switch";
    case "rule":
      return `By ${decider}`;
    case "silence":
      return status === "expired" ? "Nobody answered" : `By ${decider}, as nobody answered`;
    case "hook":
      return by ? `By the machine: ${by}` : "By the machine that asked";
    case "gone":
      return "The agent went away before an answer";
    case "revoked":
      return by ? `${by} revoked the machine's key` : "The machine's key was revoked";
    case "no_device":
      return "There was no device to ask";
    default:
      return "";
  }
}

const lateYesWords = {
  ready: "The agent may now make the call.",
  used: "The agent has since used this yes.",
  void: "This yes no longer counts, and was not used.",
  lapsed: "The agent did not make the call within a day.",
};

/**
 * Says what a yes covers beyond its call, and what became of one that came late.
 * @param {Question} q
 */
export function aftermath({ status, answer, lateYes, runEnded }) {
  if (status !== "approved") return "";
  const nobodyToTell = lateYes === "ready" && runEnded;
  const late = nobodyToTell ? "Its run has ended, so this counts only if the call is made again." : lateYes && lateYesWords[lateYes];
  return [late, answer?.words && `Covers ${answer.words}.`].filter(Boolean).join(" ");
}
