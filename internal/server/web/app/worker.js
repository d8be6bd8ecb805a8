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
  return worker.registration.showNotification(title, options);
}

/**
 * Browsers expect each push to show something, so the notification is replaced, silently, and then closed.
 * @param {Message} message
 */
async function withdraw({ id, status }) {
  await worker.registration.showNotification(`The question was ${status}`, { tag: id, silent: true });
  for (const shown of await worker.registration.getNotifications({ tag: id })) shown.close();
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
  await worker.registration.showNotification("Your answer did not count", { tag: "problem", body: problem });
}

async function openApp() {
  const [page] = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  if (!page) return worker.clients.openWindow("/");
  page.postMessage("show-waiting");
  return page.focus();
}
