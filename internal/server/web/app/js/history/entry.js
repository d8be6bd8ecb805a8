// One ended question: as a row, and in full.

import { h } from "../lib/dom.js";
import { dotted, duration } from "../lib/format.js";
import { aftermath, endedBy, endingPill } from "../questions/ending.js";
import { agentName, origin, particulars, words } from "../questions/particulars.js";
import { dialog } from "../ui/dialog.js";

/** @import { Question } from "../lib/types.js" */

/** More of a command than a row has room for. */
const EXCERPT = 300;

/** @param {Question} q */
export function showDetails(q) {
  const waited = (q.settledAt ?? q.createdAt) - q.createdAt;
  const sameRun = `#/history?${new URLSearchParams({ machine: q.machineId, session: q.session })}`;
  const facts = {
    Ending: q.type !== "notice" && h("span", {}, endingPill(q), h("span", "line", endedBy(q)), h("span", "line", aftermath(q))),
    Time: new Date(q.createdAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" }),
    Waited: waited > 0 && duration(waited),
    Answer: q.status === "answered" && q.answer?.value,
    Message: q.cause === "person" && q.answer?.message,
    Run: q.session && h("a", { href: sameRun, title: "Its history" }, q.session),
  };
  dialog(agentName(q), origin(q), ...particulars(q),
    h("dl", "facts", ...Object.entries(facts).flatMap(([name, value]) => (value ? [h("dt", "muted", name), h("dd", {}, value)] : []))));
}

/**
 * @param {Question} q
 * @param {string} when
 */
export const entry = (q, when) =>
  h("li", {}, h("button", { class: "entry", "data-key": q.id, click: () => showDetails(q) },
    q.command ? h("code", "what", ...words(q.command.slice(0, EXCERPT)), q.command.length > EXCERPT && "…") : h("span", "what", q.question),
    h("span", "when muted small", when),
    h("span", "who muted small", dotted(agentName(q), q.repo || q.project, q.branch, q.machine, q.owner)),
    h("span", "how muted small", endingPill(q), h("span", "by", endedBy(q))),
    aftermath(q) && h("span", "aftermath muted small", aftermath(q))));
