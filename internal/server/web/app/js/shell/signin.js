import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, form } from "../ui/controls.js";

/** @import { Session } from "../lib/types.js" */

export const logo = () => h("img", { src: "/icons/gate.svg", alt: "", width: 48, height: 48 });

/** A first name for this device, which history shows as who answered. */
function deviceName() {
  const first = (/** @type {Record<string, string>} */ names) => Object.entries(names).find(([sign]) => navigator.userAgent.includes(sign))?.[1];
  const system = first({ iPhone: "iPhone", iPad: "iPad", Android: "Android", Mac: "Mac", Windows: "Windows", CrOS: "ChromeOS", Linux: "Linux" });
  const browser = first({ Edg: "Edge", Firefox: "Firefox", Chrome: "Chrome", Safari: "Safari" }) ?? "Browser";
  if (!system) return browser;
  return matchMedia("(display-mode: standalone)").matches ? `${system} app` : `${browser} on ${system}`;
}

/**
 * @param {string} token
 * @returns {Promise<Session>}
 */
export const redeem = (token) => api("POST", "session", { token, name: deviceName() });

/**
 * The way in for a browser that no link can reach, such as an iPhone's Home Screen app.
 * @param {string} problem
 * @param {(session: Session) => void} enter
 */
export function signInPage(problem, enter) {
  const code = h("input", { class: "mono", required: true, autocomplete: "off", autocapitalize: "characters", spellcheck: "false", placeholder: "XXXX-XXXX-XXXX-XXXX-XXXX" });
  const submit = async () => enter(await redeem(code.value.replace(/^.*#token=/, "")));
  const entry = form("stack", submit, field("Code or link", code), h("button", "button primary", "Sign in"));
  entry.querySelector(".problem")?.append(problem);
  return h("main", "lone panel stack",
    logo(),
    h("h1", {}, "Sign in to Gate"),
    h("p", "muted", "Get a code from Devices on a device that is signed in, or run ", h("code", {}, "gate-server link"), " on the server, with the same ", h("code", {}, "--data"), " as the server has."),
    entry);
}
