// Every machine of the team, with those that need a look first.

import { api } from "../lib/api.js";
import { fill, h, say } from "../lib/dom.js";
import { ago, count, dotted, setClock } from "../lib/format.js";
import { button } from "../ui/controls.js";
import { emptyRow, note, panel } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";

/**
 * @typedef {{version: string, system: string, hosts: string[] | null, mode: string, managed: boolean, problem?: string}} Status
 * @typedef {object} FleetMachine
 * @property {string} name
 * @property {string} person
 * @property {number} seenAt
 * @property {number} revision
 * @property {Status | null} status
 * @property {boolean} silent
 * @property {(keyof typeof outdatedWords)[]} outdated
 */

const PAGE = 100;
const outdatedWords = { policy: "Old policy", version: "Old version", too_old: "Too old for a team policy" };

const needsLook = (/** @type {FleetMachine} */ m) => m.silent || m.outdated.length > 0;

/** @param {FleetMachine} m */
const marks = (m) => [...(m.silent ? ["Silent"] : []), ...m.outdated.map((cause) => outdatedWords[cause])];

/** @param {FleetMachine} m */
const facts = ({ status, revision, seenAt }) => ({
  Version: status?.version ?? "",
  Hosts: status ? status.hosts?.join(", ") || "none" : "",
  Mode: status ? dotted(status.mode, status.managed && "managed") : "",
  Policy: revision ? `revision ${revision}` : "none",
  Seen: seenAt ? ago(seenAt) : "never",
});

/** @param {FleetMachine} m */
function machineRow(m) {
  return h("li", "member",
    h("div", "who", h("div", "name", m.name), h("div", "muted small", dotted(m.person, m.status?.system))),
    h("dl", "small", ...Object.entries(facts(m)).map(([name, value]) => h("div", {}, h("dt", "muted", name), h("dd", {}, value || "–")))),
    needsLook(m) && h("div", "standing", ...marks(m).map((mark) => h("span", { class: "pill", "data-ending": "expired" }, mark)),
      m.status?.problem && h("span", "small", m.status.problem)));
}

/** @param {AbortSignal} signal */
export function fleetSection(signal) {
  /** @type {FleetMachine[]} */
  let machines = [];
  let limit = PAGE;
  const [list, summary, notice] = [h("ul", "rows fleet"), h("span", "muted small total"), h("div")];
  const search = h("input", { type: "search", name: "machines", "aria-label": "Search the fleet", placeholder: "Machine, person, version or mark", input: show });

  function show() {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = machines.filter((m) => {
      const text = [m.name, m.person, m.status?.system, ...Object.values(facts(m)), ...marks(m), m.outdated.length > 0 ? "outdated" : ""].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const more = () => {
      limit += PAGE;
      show();
    };
    fill(list, ...found.slice(0, limit).map(machineRow),
      found.length === 0 && emptyRow(machines.length > 0 ? "No machine matches." : "No machine is connected."),
      found.length > limit && h("li", "row", button("Show more", more, { kind: "slim", about: "machines" })));
  }

  const { element } = loaded(signal, "The fleet", ["machine", "fleet", "team_policy"], list, async () => {
    /** @type {{machines: FleetMachine[], report: boolean, now: number}} */
    const fleet = await api("GET", "fleet");
    setClock(fleet.now);
    machines = fleet.machines.sort((a, b) => Number(needsLook(b)) - Number(needsLook(a)));
    const [silent, outdated] = [machines.filter((m) => m.silent).length, machines.filter((m) => m.outdated.length > 0).length];
    say(summary, dotted(count(machines.length, "machine"), silent > 0 && `${silent} silent`, outdated > 0 && `${outdated} outdated`));
    fill(notice, !fleet.report && note("info", "muted small help", "Versions, hosts and modes show once the team's policy has ", h("code", {}, "report = true"), "."));
    show();
  });
  return [panel("Fleet", summary, notice, h("div", "fields", search), element)];
}
