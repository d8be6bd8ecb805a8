// A tap that comes just after something appears or moves was meant for whatever was there before.

const STEADY_AFTER = 1000;

/** Watches where an element is on the page. */
export class Steadiness {
  #element;
  #top = NaN;
  #movedAt = 0;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
  }

  /** Reports whether it has stayed in place for long enough to have been seen there. Call it often. */
  check() {
    const top = this.#element.isConnected && !document.hidden ? this.#element.getBoundingClientRect().top + scrollY : NaN;
    const stayed = Math.abs(top - this.#top) < 2;
    if (!stayed) [this.#top, this.#movedAt] = [top, performance.now()];
    return performance.now() - this.#movedAt > STEADY_AFTER;
  }

  /** Starts the wait again, as when the page has scrolled by itself. */
  disturb() {
    this.#top = NaN;
  }
}
