// What an admin sets for a team, one section at a time.

import { parameters } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { exportSection } from "./export.js";
import { fleetSection } from "./fleet.js";
import { peoplePanel } from "./people.js";
import { teamPolicySection } from "./policy.js";

/** @import { Session } from "../lib/types.js" */

/**
 * @param {AbortSignal} signal
 * @param {Session} session
 */
export function teamPage(signal, session) {
  const sections = [
    { name: "people", title: "People", build: () => [peoplePanel(signal)] },
    { name: "policy", title: "Team policy", build: () => teamPolicySection(signal) },
    { name: "fleet", title: "Fleet", build: () => fleetSection(signal) },
    { name: "export", title: "Export", build: () => exportSection(signal, session.url) },
  ];
  const shown = sections.find(({ name }) => name === parameters().get("show")) ?? sections[0];
  const links = sections.map((section) => h("a", { href: `#/team?show=${section.name}`, "aria-current": section === shown && "page" }, section.title));
  return [h("div", { class: "tabs", role: "navigation", "aria-label": "Sections" }, ...links), ...shown.build()];
}
