// Every revision of the team's policy: who saved it, when, and its text.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { dotted, moment } from "../lib/format.js";
import { button } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { emptyRow, panel, row } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";

/** @typedef {{revision: number, toml: string, by: string, createdAt: number}} Revision */

const PAGE = 10;

/** @param {Revision} revision */
export const policyText = ({ toml }) => (toml ? h("pre", { class: "mono listing", tabindex: 0 }, toml) : h("p", "muted", "It is empty, so the team sets nothing."));

/**
 * @param {number} number
 * @param {((old: Revision) => void) | undefined} restore
 */
async function view(number, restore) {
  /** @type {Revision} */
  const old = await api("GET", `team-policy/revisions/${number}`);
  const take = () => {
    box.close();
    restore?.(old);
  };
  const box = dialog(`Revision ${number}`, h("p", "muted", dotted(old.by, moment(old.createdAt))), policyText(old),
    restore && h("p", "muted small", "Restoring replaces the text in the editor. It takes effect once you save it."),
    restore && h("div", "buttons", button("Restore", take, { kind: "primary" })));
}

/**
 * @param {AbortSignal} signal
 * @param {(old: Revision) => void} restore
 */
export function revisionsPanel(signal, restore) {
  const list = h("ul", "rows revisions");
  let limit = PAGE;
  const older = () => {
    limit *= 4;
    return refresh();
  };
  const { element, refresh } = loaded(signal, "Revisions", ["team_policy"], list, async () => {
    /** @type {{revisions: Omit<Revision, "toml">[]}} */
    const { revisions } = await api("GET", `team-policy/revisions?limit=${limit}`);
    const rows = revisions.map(({ revision, by, createdAt }, i) =>
      row("policy", `Revision ${revision}`, dotted(i === 0 && "In force", by, moment(createdAt)),
        button("View", () => view(revision, i > 0 ? restore : undefined), { kind: "slim", about: `revision ${revision}`, key: String(revision) })));
    const more = (revisions.at(-1)?.revision ?? 1) > 1;
    fill(list, ...rows, rows.length === 0 && emptyRow("Each policy that is saved is kept here."), more && h("li", "row", button("Show older", older, { kind: "slim" })));
  });
  return panel("Revisions", null, element);
}
