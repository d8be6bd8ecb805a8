// The approvals that machines remember.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { dotted, moment } from "../lib/format.js";
import { button } from "../ui/controls.js";
import { emptyRow, panel, row } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";
import { confirmThen } from "../ui/prompts.js";

/** @import { Grant } from "../lib/types.js" */

/** @param {Grant} grant */
function grantRow({ id, machineId, machine, words, project, by, expiresAt }) {
  const revoke = () => confirmThen("Revoke this approval?", [`On ${machine}: ${words}.`, "Gate asks again from the next such call."], "Revoke",
    () => api("DELETE", `grants/${encodeURIComponent(id)}?machine=${machineId}`));
  return row("check", words, dotted(project, machine, by && `by ${by}`, expiresAt > 0 && `until ${moment(expiresAt)}`),
    button("Revoke", revoke, { kind: "slim", about: words, key: machineId + id }));
}

/** @param {AbortSignal} signal */
export function grantsPanel(signal) {
  const list = h("ul", "rows grants");
  const { element } = loaded(signal, "Remembered approvals", ["grant", "machine"], list, async () => {
    /** @type {{grants: Grant[]}} */
    const { grants } = await api("GET", "grants");
    fill(list, ...grants.map(grantRow), grants.length === 0 && emptyRow("None. “Approve and remember” on a card makes one."));
  });
  return panel("Remembered approvals", null, element);
}
