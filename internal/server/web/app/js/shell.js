// What surrounds every page: navigation, the connection's state and the main kill switch.

import { masterSwitch } from "./agents.js";
import { api } from "./api.js";
import { devicesPage } from "./devices.js";
import { h, icon } from "./dom.js";
import { historyPage } from "./history.js";
import { connect, watch } from "./live.js";
import { overviewPage } from "./overview.js";
import { policyPage } from "./policy.js";
import * as push from "./push.js";

/** @import { Icon } from "./dom.js" */
/** @import { Session } from "./types.js" */

/** @type {{hash: string, title: string, icon: Icon, build: (signal: AbortSignal, session: Session) => HTMLElement[]}[]} */
const pages = [
  { hash: "#/", title: "Overview", icon: "home", build: overviewPage },
  { hash: "#/history", title: "History", icon: "clock", build: historyPage },
  { hash: "#/policy", title: "Policy", icon: "policy", build: policyPage },
  { hash: "#/devices", title: "Devices", icon: "phone", build: devicesPage },
];

/**
 * Shows how many questions wait: in the navigation, the tab's title and the app's icon.
 * @param {AbortSignal} signal
 */
function counter(signal) {
  const badge = h("span", { class: "badge", hidden: true });
  watch(signal, ["asked", "settled"], async () => {
    const { total } = await api("GET", "questions?limit=1");
    badge.hidden = total === 0;
    badge.replaceChildren(String(total), h("span", "unseen", " waiting"));
    document.title = total ? `(${total}) Gate` : "Gate";
    navigator.setAppBadge?.(total).catch(() => {}); // a nicety that needs permission
    await push.tidy();
  });
  return badge;
}

/**
 * @param {AbortSignal} signal
 * @param {Session} session
 */
export function shell(signal, session) {
  const connection = h("span", { class: "connection muted small", role: "status" }, "Connecting");
  connect(signal, session.cursor, (live) => {
    connection.textContent = live ? "Live" : "Offline";
    connection.dataset.live = String(live);
  });
  const master = masterSwitch(signal);
  const links = pages.map((page) => h("a", { href: page.hash }, icon(page.icon), page.title));
  links[0].append(counter(signal));
  const main = h("main", "stack");

  let visit = new AbortController();
  const route = () => {
    visit.abort();
    visit = new AbortController();
    const page = pages.find(({ hash }) => hash === location.hash) ?? pages[0];
    links.forEach((link, i) => link.setAttribute("aria-current", pages[i] === page ? "page" : "false"));
    const heading = h("h1", { class: "unseen", tabindex: -1 }, page.title);
    main.dataset.page = page.title;
    main.replaceChildren(heading, ...page.build(visit.signal, session));
    return heading;
  };
  route();
  addEventListener("hashchange", () => {
    route().focus();
    scrollTo(0, 0);
  }, { signal });
  signal.addEventListener("abort", () => visit.abort());

  const brand = h("span", "brand", h("img", { src: "/icons/gate.svg", alt: "", width: 28, height: 28 }), "Gate");
  return [h("header", "top", h("div", {}, brand, h("nav", { "aria-label": "Pages" }, ...links), connection, master.control)), master.banner, main];
}
