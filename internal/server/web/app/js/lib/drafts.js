// What the person has typed and not yet sent. It outlasts a reload, and goes with the tab or at sign-out.

/**
 * Storage may be blocked or full. A draft then lasts only as long as its control.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function stored(use) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} name
 * @returns {any}
 */
export const readDraft = (name) => stored((storage) => JSON.parse(storage.getItem(name) ?? "null"));

/**
 * @param {string} name
 * @param {unknown} value an empty one deletes the draft
 */
export function keepDraft(name, value) {
  stored((storage) => (value ? storage.setItem(name, JSON.stringify(value)) : storage.removeItem(name)));
}

export const forgetDrafts = () => stored((storage) => storage.clear());
