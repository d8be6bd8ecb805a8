// The service worker shows pushes and takes the answers given on them. It caches nothing.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

/** @typedef {{id: string, status: string, title?: string, body?: string, actions?: ("yes"|"no")[]}} Message */

worker.addEventListener("install", () => worker.skipWaiting());

worker.addEventListener("push", (event) => {
  /** @type {Message} */
  const message = event.data?.json();
  event.waitUntil(message.title ? ring(message) : withdraw(message));
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(event.action ? answer(event.notification.tag, event.action) : openApp());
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
    tag: id,
    body,
    data: status,
    icon: "/icons/gate-192.png",
    badge: "/icons/badge.png",
    requireInteraction: status === "pending",
    actions: actions.map((action) => ({ action, title: action === "yes" ? "Approve" : "Deny" })),
  };
  return show(title, options);
}

/**
 * Browsers expect each push to show something, so the notification is replaced, silently, and then closed.
 * @param {Message} message
 */
function withdraw({ id, status }) {
  return inTurn("exclusive", async () => {
    await worker.registration.showNotification(`The question was ${status}`, { tag: id, silent: true });
    for (const shown of await worker.registration.getNotifications({ tag: id })) shown.close();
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
    if (notification.data === "pending" && !questions.some(({ id }) => id === notification.tag)) notification.close();
  }
}

/**
 * @param {string} id
 * @param {string} value
 */
async function answer(id, value) {
  let problem;
  try {
    const response = await fetch(`/api/v1/questions/${encodeURIComponent(id)}/answer`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ value }),
    });
    if (response.ok) return;
    problem = (await response.json()).error;
  } catch {
    problem = "The server could not be reached.";
  }
  await show("Your answer did not count", { tag: "problem", body: problem });
}

async function openApp() {
  const [page] = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  if (!page) return worker.clients.openWindow("/");
  page.postMessage("show-waiting");
  return page.focus();
}
