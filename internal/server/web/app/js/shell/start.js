// Chooses the screen: the app, the sign-in page, or a notice that the server cannot be reached.

import * as push from "../devices/push.js";
import { api, Failure, reason, refused } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { forgetDrafts } from "../lib/drafts.js";
import { emit, listen } from "../lib/live.js";
import { me, setMe } from "../lib/me.js";
import { button } from "../ui/controls.js";
import { closeDialogs } from "../ui/dialog.js";
import { toast } from "../ui/toast.js";
import { shell } from "./shell.js";
import { logo, redeem, signInPage, takeSetback } from "./signin.js";

/** @import { Provider, Session } from "../lib/types.js" */

const RETRY = 5000;

let screen = new AbortController();
let signedIn = false;
/** @type {Provider | undefined} */
let provider;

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
  setMe(session);
  show((signal) => shell(signal, session));
  listen(screen.signal, ["person", "reset"], () => followRole().catch(() => {})); // the next event tries again
  push.renew(session).catch(() => {}); // the next visit tries again
}

/** Builds the pages anew for a new role, since each offers something else. */
async function followRole() {
  const { signal } = screen;
  /** @type {Session} */
  const session = await api("GET", "session");
  if (signal.aborted) return;
  if (session.device.person.role !== me.role) return enter(session);
  setMe(session);
  emit("me");
}

/** @param {string} problem */
function leave(problem) {
  signedIn = false;
  forgetDrafts();
  document.title = "Gate";
  show(() => [signInPage(problem, enter, provider)]);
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
const currentSession = () => api("GET", "session").then((session) => {
  provider = session.provider;
  return session;
}, (error) => {
  if (!(error instanceof Failure) || error.status !== 401) throw error;
  provider = error.reply?.provider;
  return null;
});

/**
 * @param {string | null} token
 * @param {string} setback why a sign-in through the provider has just failed
 */
async function start(token, setback = "") {
  try {
    const session = await currentSession();
    if (session && token) toast("This browser is already signed in, so the link was not used.");
    if (session) return enter(session);
    if (token) return enter(await redeem(token));
    leave(setback);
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
start(takeToken(), takeSetback());
push.startWorker().catch(() => {}); // turning notifications on tries again, and shows the cause
