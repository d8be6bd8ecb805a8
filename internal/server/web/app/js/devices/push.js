import { api } from "../lib/api.js";

/** @import { Session } from "../lib/types.js" */

const supported = "serviceWorker" in navigator && "PushManager" in window;

/** Safari on an iPhone or iPad, where only a Home Screen app gets pushes. */
const needsHomeScreen = "standalone" in navigator && !navigator.standalone && navigator.maxTouchPoints > 0;

/** Says why this browser cannot take pushes, if it cannot. */
export function obstacle() {
  if (!isSecureContext) return "Notifications need HTTPS.";
  if (needsHomeScreen) return "Tap Share, then Add to Home Screen, and sign in there with a code from Pair a device.";
  if (!supported) return "This browser has no Web Push.";
  if (Notification.permission === "denied") return "Notifications are blocked in this site's settings.";
  return "";
}

// The page's one Trusted Types policy yields this one address.
const policy = /** @type {any} */ (window).trustedTypes?.createPolicy("worker", { createScriptURL: () => "/worker.js" });

export async function startWorker() {
  if (!("serviceWorker" in navigator)) return;
  navigator.serviceWorker.onmessage = ({ data }) => (location.hash = data);
  await navigator.serviceWorker.register(policy?.createScriptURL("") ?? "/worker.js");
}

/**
 * Must be called straight from a tap, or Safari refuses.
 * @param {Session} session
 */
export async function enable(session) {
  if ((await Notification.requestPermission()) !== "granted") throw new Error("Notifications were not allowed.");
  await startWorker();
  const { pushManager } = await navigator.serviceWorker.ready;
  await (await pushManager.getSubscription())?.unsubscribe(); // it may be for an earlier server's key
  await api("PUT", "push", await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: session.pushKey }));
}

export const disable = () => api("DELETE", "push");

/**
 * Browsers replace subscriptions, and Safari does not say when.
 * @param {Session} session
 */
export async function renew(session) {
  if (!supported || !session.device.push) return;
  const subscription = await (await navigator.serviceWorker.ready).pushManager.getSubscription();
  await (subscription ? api("PUT", "push", subscription) : disable());
}

/** Has the worker close the notifications of settled questions. */
export async function tidy() {
  if (supported) (await navigator.serviceWorker.getRegistration())?.active?.postMessage("tidy");
}
