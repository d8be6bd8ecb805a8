/** A request that did not succeed. Its message is a sentence for the person. */
export class Failure extends Error {
  /**
   * @param {number} status 0 if there was no reply
   * @param {string} cause
   * @param {any} [reply]
   */
  constructor(status, cause, reply) {
    super(cause.charAt(0).toUpperCase() + cause.slice(1) + ".");
    this.status = status;
    this.reply = reply;
  }
}

const PATIENCE = 15_000;

/**
 * Calls the server. The browser adds the cookie, which no script can read.
 * @param {string} method
 * @param {string} path below /api/v1/
 * @param {unknown} [body]
 * @returns {Promise<any>}
 */
export async function api(method, path, body) {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE);
  const response = await fetch("/api/v1/" + path, {
    method,
    headers: body ? { "Content-Type": "application/json" } : {},
    body: JSON.stringify(body),
    signal: patience.signal,
  }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  clearTimeout(timer);
  if (response?.ok && reply) return reply;
  if (!response || response.ok) {
    throw new Failure(0, method === "GET" ? "the server cannot be reached" : "the server did not reply, so this may or may not have taken effect");
  }
  if (response.status === 401 && method + path !== "POSTsession") dispatchEvent(new Event("signedout"));
  throw new Failure(response.status, reply?.error ?? `the server answered ${response.status}`, reply);
}

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));

/**
 * The status of a request that failed: 0 if it had no reply, or if the error is of another kind.
 * @param {unknown} error
 */
export const statusOf = (error) => (error instanceof Failure ? error.status : 0);

/**
 * Reports whether the server said no, so that the request surely changed nothing.
 * @param {unknown} error
 */
export const refused = (error) => statusOf(error) >= 400 && statusOf(error) < 500;
