// Passing messages. Nothing that a person must not miss goes here.

const SHOWN_FOR = 4000;

let timer = 0;

/** @param {string} text */
export function toast(text) {
  const element = /** @type {HTMLElement} */ (document.getElementById("toast"));
  element.textContent = text;
  clearTimeout(timer);
  timer = setTimeout(() => element.replaceChildren(), SHOWN_FOR);
}

/**
 * Says something to screen readers alone.
 * @param {string} text
 */
export function announce(text) {
  document.getElementById("announcer")?.replaceChildren(text);
}
