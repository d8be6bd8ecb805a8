// What surrounds every page: navigation, the connection's state and the main kill switch.

import { masterSwitch } from "../agents/master.js";
import { devicesPage } from "../devices/page.js";
import * as push from "../devices/push.js";
import { historyPage } from "../history/page.js";
import { h } from "../lib/dom.js";
import { listen } from "../lib/live.js";
import { isAdmin, me } from "../lib/me.js";
import { overviewPage } from "../overview/page.js";
import { policyPage } from "../policy/page.js";
import { waiting } from "../questions/waiting.js";
import { teamPage } from "../team/page.js";
import { icon } from "../ui/icons.js";
import { connectionStatus } from "./status.js";

/** @import { Session } from "../lib/types.js" */
/** @import { Icon } from "../ui/icons.js" */
/** @typedef {{path: string, title: string, icon: Icon, build: (signal: AbortSignal) => HTMLElement[]}} Page */

/**
 * Shows how many questions wait: in the navigation, the tab's title and the app's icon.
 * @param {HTMLElement} badge
 * @param {number} total
 */
function showCount(badge, total) {
  badge.hidden = total === 0;
  badge.replaceChildren(String(total), h("span", "unseen", " waiting"));
  document.title = total ? `(${total}) Gate` : "Gate";
  navigator.setAppBadge?.(total).catch(() => {}); // a nicety that needs permission
  push.tidy();
}

/**
 * Shows the page that the address names. The first is the default.
 * @param {AbortSignal} signal
 * @param {Page[]} pages
 */
function router(signal, pages) {
  const links = pages.map((page) => h("a", { href: page.path }, icon(page.icon), page.title));
  const main = h("main", "stack");
  let visit = new AbortController();
  const route = () => {
    visit.abort();
    visit = new AbortController();
    const page = pages.find(({ path }) => path === location.hash.split("?")[0]) ?? pages[0];
    links.forEach((link, i) => link.setAttribute("aria-current", pages[i] === page ? "page" : "false"));
    const heading = h("h1", { class: "unseen", tabindex: -1 }, page.title);
    main.dataset.page = page.title;
    main.replaceChildren(heading, ...page.build(visit.signal));
    return heading;
  };
  route();
  addEventListener("hashchange", () => {
    route().focus();
    scrollTo(0, 0);
  }, { signal });
  signal.addEventListener("abort", () => visit.abort());
  return { links, main };
}

/**
 * @param {AbortSignal} signal
 * @param {Session} session
 */
export function shell(signal, session) {
  const status = connectionStatus(signal, session.cursor);
  const master = masterSwitch(signal);
  const badge = h("span", { class: "badge", hidden: true });
  // The cards outlive a visit to another page, with what was typed in them and any answer on its way.
  const cards = waiting(signal, (total) => showCount(badge, total));
  /** @type {Page[]} */
  const pages = [
    { path: "#/", title: "Overview", icon: "home", build: (visit) => overviewPage(visit, session, cards) },
    { path: "#/history", title: "History", icon: "clock", build: historyPage },
    { path: "#/policy", title: "Policy", icon: "policy", build: policyPage },
    { path: "#/devices", title: "Devices", icon: "phone", build: (visit) => devicesPage(visit, session) },
  ];
  if (isAdmin()) pages.push({ path: "#/team", title: "Team", icon: "person", build: (visit) => teamPage(visit, session) });
  const { links, main } = router(signal, pages);
  // One person alone is not shown the way to that page, unless they have set a policy there. Its address always works.
  const showTeamLink = () => links.find(({ hash }) => hash === "#/team")?.toggleAttribute("hidden", !me.inTeam && !session.teamPolicy);
  listen(signal, ["me"], showTeamLink);
  showTeamLink();
  links[0].append(badge);

  const brand = h("span", "brand", h("img", { src: "/icons/gate.svg", alt: "", width: 28, height: 28 }), "Gate");
  const header = h("header", "top", h("div", {}, brand, h("nav", { "aria-label": "Pages" }, ...links), status.light, master.control));
  return [header, status.banner, master.banner, main];
}
