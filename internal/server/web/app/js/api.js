export class Refusal extends Error {
  /**
   * @param {number} status 0 if the server was not reached
   * @param {string} reason
   */
  constructor(status, reason) {
    super(reason.charAt(0).toUpperCase() + reason.slice(1) + ".");
    this.status = status;
  }
}

/**
 * Calls the server. The browser adds the cookie, which no script can read.
 * @param {string} method
 * @param {string} path below /api/v1/
 * @param {unknown} [body]
 * @returns {Promise<any>}
 */
export async function api(method, path, body) {
  const response = await fetch("/api/v1/" + path, {
    method,
    headers: body ? { "Content-Type": "application/json" } : {},
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(20_000),
  }).catch(() => {
    throw new Refusal(0, "the server could not be reached");
  });
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  if (response.status === 401 && method + path !== "POSTsession") dispatchEvent(new Event("signedout"));
  throw new Refusal(response.status, reply?.error ?? `the server answered ${response.status}`);
}

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));
