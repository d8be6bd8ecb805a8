// What follows the page's name in the address, as in #/history?status=denied.

export const parameters = () => new URLSearchParams(location.hash.replace(/^[^?]*/, ""));

/**
 * Returns a parameter that asks for something to be done once, and removes it so that a reload does not do it again.
 * @param {string} name
 */
export function takeParameter(name) {
  const value = parameters().get(name);
  if (value !== null) history.replaceState(history.state, "", location.hash.split("?")[0]);
  return value;
}
