// The service worker shows pushes and takes the answers given on them. It caches nothing.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

/** @typedef {{id: string, status: string, title?: string, body?: string, ended?: string, actions?: ("yes"|"no")[]}} Message */

/** The data of a notification that tells how a question ended. */
const ENDED = "ended";

const look = { icon: "/icons/gate-192.png", badge: "/icons/badge.png" };

worker.addEventListener("install", () => worker.skipWaiting());

worker.addEventListener("push", (event) => {
  /** @type {Message} */
  const message = event.data?.json();
  event.waitUntil(message.title ? ring(message) : withdraw(message));
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(event.action ? answer(event.notification, event.action) : openApp(event.notification));
});

worker.addEventListener("message", (event) => {
  if (event.data === "tidy") event.waitUntil(tidy());
});

/**
 * Showing takes a moment, so the tray has a lock. Without it a withdrawal overtakes its question,
 * and Chromium, asked for the list just then, forgets the notification that it is about to show.
 * Pages never take it, because a suspended one would hold up every push.
 */
const tray = "tray";

/** Until Chromium has granted a worker one lock, it grants them out of order. */
const firstGrant = navigator.locks.request(tray, { mode: "shared" }, () => {});

/**
 * @template T
 * @param {LockMode} mode
 * @param {() => Promise<T>} work
 */
function inTurn(mode, work) {
  return firstGrant.then(() => navigator.locks.request(tray, { mode }, work));
}

/**
 * @param {string} title
 * @param {NotificationOptions} options
 */
function show(title, options) {
  return inTurn("shared", () => worker.registration.showNotification(title, options));
}

/** @param {Message} message */
function ring({ id, status, title = "", body, actions = [] }) {
  const options = {
    ...look,
    tag: id,
    body,
    data: status,
    requireInteraction: status === "pending",
    actions: actions.map((action) => ({ action, title: action === "yes" ? "Approve" : "Deny" })),
  };
  return show(title, options);
}

/**
 * Browsers expect each push to leave something showing, and ration those that do not. So the question's notification
 * is replaced, silently, by its ending, which stays unless the app or another notification is in view.
 * @param {Message} message
 */
function withdraw({ id, ended = "The question has ended" }) {
  return inTurn("exclusive", async () => {
    const [question] = await worker.registration.getNotifications({ tag: id });
    await worker.registration.showNotification(ended, { ...look, tag: id, body: question?.body, data: ENDED, silent: true });
    const shown = await worker.registration.getNotifications();
    const pages = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
    const inView = pages.some((page) => page.visibilityState === "visible") || shown.some(({ data }) => data !== ENDED);
    for (const notification of shown) {
      const needed = notification.tag === id && !inView;
      if (notification.data === ENDED && !needed) notification.close();
    }
  });
}

let tidying = new AbortController();

/** Closes the notifications of settled questions, which an iPhone is never told to do. Each run ends the one before. */
async function tidy() {
  tidying.abort();
  const { signal } = (tidying = new AbortController());
  const shown = await inTurn("exclusive", () => worker.registration.getNotifications()); // first, so that none is newer than the list
  if (shown.length === 0) return;
  const response = await fetch("/api/v1/questions", { signal });
  if (!response.ok) return;
  /** @type {{questions: {id: string}[]}} */
  const { questions } = await response.json();
  for (const notification of shown) {
    const aboutQuestion = ["pending", ENDED].includes(notification.data);
    if (aboutQuestion && !questions.some(({ id }) => id === notification.tag)) notification.close();
  }
}

const TRIES = 3;
const PATIENCE = 10_000;

/**
 * Sends an answer again if its reply is lost: the server knows a repeat by its attempt, and gives the same reply.
 * @param {Notification} question
 * @param {string} value
 */
async function answer({ tag: id, body: subject }, value) {
  const body = JSON.stringify({ value, attempt: crypto.randomUUID() });
  const report = (/** @type {string} */ title, /** @type {string} */ cause) => show(title, { ...look, tag: `problem ${id}`, body: `${cause}\n${subject}` });
  for (let tries = 0; tries < TRIES; tries++) {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body, signal: AbortSignal.timeout(PATIENCE) };
    const response = await fetch(`/api/v1/questions/${encodeURIComponent(id)}/answer`, request).catch(() => null);
    if (response?.ok) return;
    if (response && response.status < 500) {
      const reply = await response.json().catch(() => ({}));
      return report("Your answer did not count", reply.error ?? `The server answered ${response.status}.`);
    }
  }
  return report("Your answer was not confirmed", "Open Gate to see whether it counted.");
}

/**
 * A notice opens to its whole text, and anything else to the cards.
 * @param {Notification} notification
 */
async function openApp({ data, tag }) {
  const place = data === "told" ? `#/history?open=${tag}` : "#/";
  const [page] = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  if (!page) return worker.clients.openWindow("/" + place);
  page.postMessage(place);
  return page.focus();
}
