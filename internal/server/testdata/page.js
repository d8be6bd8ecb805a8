// Runs in each page of the Chromium tests, before the app.

// The page's clock stands still until a test moves it, so no test races a timer, and none waits for one.
// Timers of under a second, which only poll or pause, are real.
{
  const real = { setTimeout, setInterval, clearTimeout };
  const timers = new Map();
  const polls = new Map();
  let [elapsed, glanced, lastId] = [0, 0, 1e9];
  const start = (work, delay, repeats) => {
    timers.set(++lastId, { work, due: elapsed + delay, period: repeats && delay });
    return lastId;
  };

  performance.now = () => elapsed + glanced;
  window.setTimeout = (work, delay = 0) => (delay < 1000 ? real.setTimeout.call(window, work, delay) : start(work, delay, false));
  window.setInterval = (work, delay) => {
    if (delay >= 1000) return start(work, delay, true);
    const id = real.setInterval.call(window, work, delay);
    polls.set(id, work);
    return id;
  };
  window.clearTimeout = window.clearInterval = (id) => {
    timers.delete(id);
    polls.delete(id);
    real.clearTimeout.call(window, id);
  };

  // glance lets a card become steady, and fires no timer.
  window.glance = (milliseconds) => {
    polls.forEach((work) => work());
    glanced += milliseconds;
    polls.forEach((work) => work());
  };
  window.pass = (milliseconds) => {
    elapsed += milliseconds;
    for (const [id, timer] of [...timers]) {
      if (timer.due > elapsed || !timers.has(id)) continue;
      if (timer.period) timer.due = elapsed + timer.period;
      else timers.delete(id);
      timer.work();
    }
    glance(0);
  };
}

window.$ = (selector) => document.querySelector(selector);
window.$$ = (selector) => [...document.querySelectorAll(selector)];

const oneLine = (element) => element.innerText.replace(/\s+/g, " ").trim();

// text gives what can be seen of the matching elements, on one line.
window.text = (selector) => $$(selector).filter((e) => e.checkVisibility()).map(oneLine).join(" | ");

window.middle = (element) => {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
};

// inView reports whether an element's middle is on the screen, with nothing over it.
window.inView = (element) => Boolean(element?.contains(document.elementFromPoint(...middle(element))));

// control finds the first control that can be seen and whose name starts with these words.
window.control = (name) => [...($$("dialog[open]").at(-1) ?? document).querySelectorAll("button, a")]
  .find((c) => c.checkVisibility({ visibilityProperty: true }) && `${c.ariaLabel ?? oneLine(c)} `.startsWith(`${name} `));

// aim returns where to tap a control, once it is ready. If the page moves before the tap, the tap does nothing and aimed stays set.
window.aim = (name) => {
  const leavingDialog = history.state?.dialog && !$("dialog[open]");
  const target = control(name);
  if (!target || target.closest("[aria-busy=true]") || leavingDialog) return "";
  if (target.hasAttribute("aria-disabled")) glance(1001);
  if (!inView(target)) target.scrollIntoView({ block: "center" });
  if (!inView(target)) return "";
  window.aimed = target;
  target.addEventListener("click", () => (window.aimed = null), { once: true });
  return middle(target).join(" ");
};
addEventListener("click", (event) => {
  if (!window.aimed || window.aimed.contains(event.target)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}, { capture: true });

// Subscribing is replaced, since the real call would contact Google.
PushManager.prototype.subscribe = PushManager.prototype.getSubscription = async () => ({ toJSON: () => subscription, unsubscribe: async () => true });

{
  const real = fetch;
  window.fetch = (...args) => {
    window.addressAtFirstRequest ??= location.href;
    return real(...args);
  };
}
