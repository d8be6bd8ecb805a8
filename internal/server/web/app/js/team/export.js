// The export of events, and the tokens that may read it.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { ago, dotted, moment } from "../lib/format.js";
import { button, copyable } from "../ui/controls.js";
import { keptDialog } from "../ui/dialog.js";
import { emptyRow, panel, row } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";
import { askName, confirmThen } from "../ui/prompts.js";

/** @typedef {{id: string, name: string, by: string, createdAt: number, seenAt: number}} Token */

/** @param {string} url */
function addToken(url) {
  askName("New export token", "", "Make the token", async (name) => {
    const { token } = await api("POST", "audit/tokens", { name });
    keptDialog("Your export token", h("p", {}, "It reads the events and can do nothing else. It is shown only now."), copyable(token, "the token"),
      h("p", {}, "With it in TOKEN, this prints every event:"), copyable(`curl -H "Authorization: Bearer $TOKEN" "${url}/api/v1/audit?after=0"`, "the command"));
  });
}

/** @param {Token} token */
function tokenRow({ id, name, by, createdAt, seenAt }) {
  const revoke = () => confirmThen(`Revoke ${name}?`, ["Whatever collects events with this token stops at once."], "Revoke", () => api("DELETE", `audit/tokens/${id}`));
  return row("policy", name, h("span", {}, seenAt ? `Used ${ago(seenAt)}` : "Not used yet", h("span", "line", dotted(by, moment(createdAt)))),
    button("Revoke", revoke, { kind: "slim", about: name, key: id }));
}

/**
 * @param {AbortSignal} signal
 * @param {string} url the server's
 */
export function exportSection(signal, url) {
  const list = h("ul", "rows tokens");
  const { element } = loaded(signal, "Export tokens", ["token"], list, async () => {
    /** @type {{tokens: Token[]}} */
    const { tokens } = await api("GET", "audit/tokens");
    fill(list, ...tokens.map(tokenRow), tokens.length === 0 && emptyRow("None. A log collector needs one to read the events."));
  });
  return [
    panel("Events", h("a", { class: "button slim", href: "/api/v1/audit", download: "gate-audit.jsonl" }, "Download"),
      h("p", "muted small help", "Questions, answers, kills, changes to policy and people, and what machines report, as JSON Lines.")),
    panel("Export tokens", button("New token", () => addToken(url), { kind: "slim", icon: "plus" }), element),
  ];
}
