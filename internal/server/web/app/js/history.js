import { api } from "./api.js";
import { origin, particulars } from "./card.js";
import { chart } from "./chart.js";
import { fill, h } from "./dom.js";
import { agentName, ago, duration, statusNames } from "./format.js";
import { watch } from "./live.js";
import { announce, button, dialog, panel, select } from "./ui.js";

/** @import { Question } from "./types.js" */

/** @param {Question} q */
const pill = (q) => h("span", `pill ${q.status}`, statusNames[q.status]);

/** @param {Question} q */
function showDetails(q) {
  const facts = {
    Asked: new Date(q.createdAt).toLocaleString(),
    "Answered by": q.answer && `${q.answer.by}, after ${duration((q.settledAt ?? 0) - q.createdAt)}`,
    Answer: q.status === "answered" && q.answer?.value,
    Message: q.answer?.message,
    Run: q.session,
  };
  dialog(agentName(q), origin(q), ...particulars(q), h("dl", "facts", h("dt", "muted", "Outcome"), h("dd", {}, pill(q)),
    ...Object.entries(facts).flatMap(([name, value]) => (value ? [h("dt", "muted", name), h("dd", {}, value)] : []))));
}

/** @param {Question} q */
function entry(q) {
  const who = [agentName(q), q.project, q.machine].filter(Boolean).join(" · ");
  return h("li", {}, h("button", { class: "entry", "data-key": q.id, click: () => showDetails(q) },
    h("span", {}, q.command ? h("code", "what", q.command) : h("span", "what", q.question), pill(q)),
    h("span", "muted small", h("span", "who", who), h("span", "when", q.answer && h("span", "by", `${q.answer.by} · `), ago(q.createdAt)))));
}

/** @param {AbortSignal} signal */
export function recent(signal) {
  const list = h("ul", "rows");
  watch(signal, ["asked", "settled"], async () => {
    /** @type {{questions: Question[]}} */
    const { questions } = await api("GET", "history?limit=5");
    fill(list, ...questions.map(entry), questions.length === 0 && h("li", "empty muted", "Answered questions will be listed here."));
  });
  return panel("Recent", h("a", { href: "#/history", class: "small" }, "All history"), list);
}

/** @param {AbortSignal} signal */
export function historyPage(signal) {
  let pages = 1;
  const search = () => {
    pages = 1;
    refresh();
  };
  const { pending: _, ...outcomes } = statusNames;
  const text = h("input", { type: "search", "aria-label": "Search", placeholder: "Search commands, projects, devices", maxlength: 120, input: search });
  const status = select({ "": "Any outcome", ...outcomes }, "", { "aria-label": "Outcome", change: search });
  const list = h("ul", "rows");
  const older = button("Look further back", () => {
    pages++;
    refresh();
  }, { kind: "quiet more" });

  const refresh = watch(signal, ["asked", "settled"], async () => {
    /** @type {Question[]} */
    const found = [];
    const filter = new URLSearchParams({ q: text.value, status: status.value });
    let before = 0;
    for (let page = 0; page < pages && (page === 0 || before); page++) {
      const reply = await api("GET", `history?${filter}&before=${before}`);
      found.push(...reply.questions);
      before = reply.next;
    }
    older.hidden = !before;
    const filtered = text.value || status.value;
    fill(list, ...found.map(entry), found.length === 0 && h("li", "empty muted", filtered ? "Nothing matches." : "No question has been settled yet."));
    if (filtered) announce(`${found.length} found`);
  });
  older.hidden = true;
  return [chart(signal, 30), h("section", { class: "panel", "aria-label": "Settled questions" }, h("div", { class: "filters", role: "search" }, text, status), list, older)];
}
