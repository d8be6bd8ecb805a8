import { api, reason, Refusal } from "./api.js";
import * as push from "./push.js";
import { shell } from "./shell.js";
import { redeem, signInPage } from "./signin.js";
import { toast } from "./ui.js";

/** @import { Session } from "./types.js" */

let screen = new AbortController();
let signedIn = false;

/** @param {(signal: AbortSignal) => HTMLElement[]} build */
function show(build) {
  screen.abort();
  screen = new AbortController();
  document.querySelectorAll("dialog").forEach((box) => box.close());
  document.getElementById("app")?.replaceChildren(...build(screen.signal));
}

/** @param {Session} session */
function enter(session) {
  signedIn = true;
  show((signal) => shell(signal, session));
  push.renew(session).catch(console.warn);
}

/** @param {string} problem */
function leave(problem) {
  signedIn = false;
  document.title = "Gate";
  show(() => [signInPage(problem, enter)]);
}

/** Removes a sign-in token from the address bar, before any request is made. */
function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) history.replaceState(null, "", "/");
  return token;
}

/** @param {string | null} token */
async function start(token) {
  let problem = "";
  try {
    if (token) return enter(await redeem(token));
  } catch (error) {
    problem = reason(error); // a used link is harmless to a browser that is signed in
  }
  try {
    enter(await api("GET", "session"));
    if (problem) toast(problem);
  } catch (error) {
    leave(error instanceof Refusal && error.status === 401 ? problem : reason(error));
  }
}

addEventListener("signedout", () => signedIn && leave("This device was signed out."));
addEventListener("hashchange", () => {
  const token = takeToken();
  if (token) start(token);
});
start(takeToken());
push.startWorker().catch(console.warn);
