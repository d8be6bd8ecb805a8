import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, form } from "../ui/controls.js";

/** @import { Provider, Session } from "../lib/types.js" */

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

const setbacks = new Map([
  ["unreachable", "The server could not reach your provider. Its log says why."],
  ["stale", "That sign-in has expired, was already used, or began in another browser. Start again."],
  ["declined", "Your provider did not sign you in."],
  ["unverified", "Your provider's reply could not be verified. Start again; if it goes on, the server's log says why."],
  ["no-role", "Your account has no role in Gate. Ask an admin to give you one at your provider."],
  ["removed", "An admin has removed you from Gate, and can let you back in."],
]);

/** Returns why a sign-in through the provider failed, if one just did, and removes that from the address. */
export function takeSetback() {
  const setback = new URLSearchParams(location.hash.slice(1)).get("setback");
  if (setback !== null) history.replaceState(null, "", "/");
  return setbacks.get(setback ?? "") ?? "";
}

/**
 * The person comes back to the page that they asked for, such as the link that gate login shows.
 * @param {Provider} provider
 */
function providerButton({ name, url }) {
  const address = () => `${url}?${new URLSearchParams({ name: deviceName(), page: location.hash.slice(1) })}`;
  const link = h("a", { class: "button primary provider", href: address() }, `Sign in with ${name}`);
  link.addEventListener("click", () => link.setAttribute("href", address()));
  return link;
}

/**
 * The way in for a browser that no link can reach, such as an iPhone's Home Screen app.
 * @param {string} problem
 * @param {(session: Session) => void} enter
 * @param {Provider} [provider]
 */
export function signInPage(problem, enter, provider) {
  const code = h("input", { class: "mono", required: true, autocomplete: "off", autocapitalize: "characters", spellcheck: "false", placeholder: "XXXX-XXXX-XXXX-XXXX-XXXX" });
  const submit = async () => enter(await redeem(code.value.replace(/^.*#token=/, "")));
  const entry = form("stack", submit, field("Code or link", code), h("button", provider ? "button" : "button primary", "Sign in"));
  if (provider) {
    return h("main", "lone panel stack", logo(), h("h1", {}, "Sign in to Gate"), h("p", { class: "problem", role: "alert" }, problem), providerButton(provider),
      h("p", "muted", "Or get a code from Devices on a device that is signed in."), entry);
  }
  entry.querySelector(".problem")?.append(problem);
  return h("main", "lone panel stack",
    logo(),
    h("h1", {}, "Sign in to Gate"),
    h("p", "muted", "Get a code from Devices on a device that is signed in, or run ", h("code", {}, "gate-server link"), " on the server, with the same ", h("code", {}, "--data"), " as the server has."),
    entry);
}
