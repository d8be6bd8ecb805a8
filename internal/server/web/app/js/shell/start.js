// Chooses the screen: the app, the sign-in page, or a notice that the server cannot be reached.

import * as push from "../devices/push.js";
import { api, reason, refused, statusOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { forgetDrafts } from "../lib/drafts.js";
import { button } from "../ui/controls.js";
import { closeDialogs } from "../ui/dialog.js";
import { toast } from "../ui/toast.js";
import { shell } from "./shell.js";
import { logo, redeem, signInPage } from "./signin.js";

/** @import { Session } from "../lib/types.js" */

const RETRY = 5000;

let screen = new AbortController();
let signedIn = false;

/** @param {(signal: AbortSignal) => HTMLElement[]} build */
function show(build) {
  screen.abort();
  screen = new AbortController();
  closeDialogs();
  document.getElementById("app")?.replaceChildren(...build(screen.signal));
}

/** @param {Session} session */
function enter(session) {
  signedIn = true;
  show((signal) => shell(signal, session));
  push.renew(session).catch(() => {}); // the next visit tries again
}

/** @param {string} problem */
function leave(problem) {
  signedIn = false;
  forgetDrafts();
  document.title = "Gate";
  show(() => [signInPage(problem, enter)]);
}

/**
 * @param {string} problem
 * @param {() => Promise<void>} again
 */
function unreachable(problem, again) {
  show((signal) => {
    const timer = setTimeout(again, RETRY);
    signal.addEventListener("abort", () => clearTimeout(timer));
    return [h("main", "lone panel stack", logo(), h("h1", {}, "Gate is offline"),
      h("p", { class: "muted", role: "alert" }, `${problem} Questions and kill switches cannot be shown until it is back.`),
      button("Try again", again, { kind: "primary" }))];
  });
}

/** Removes a sign-in token from the address bar, before any request is made. */
function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) history.replaceState(null, "", "/");
  return token;
}

/** @returns {Promise<Session | null>} null if this browser is not signed in */
const currentSession = () => api("GET", "session").catch((error) => (statusOf(error) === 401 ? null : Promise.reject(error)));

/** @param {string | null} token */
async function start(token) {
  try {
    const session = await currentSession();
    if (session && token) toast("This browser is already signed in, so the link was not used.");
    if (session) return enter(session);
    if (token) return enter(await redeem(token));
    leave("");
  } catch (error) {
    if (refused(error)) leave(reason(error));
    else if (!signedIn) unreachable(reason(error), () => start(token));
  }
}

addEventListener("signedout", () => signedIn && leave("This device was signed out."));
addEventListener("hashchange", () => {
  const token = takeToken();
  if (token) start(token);
});
start(takeToken());
push.startWorker().catch(() => {}); // turning notifications on tries again, and shows the cause
