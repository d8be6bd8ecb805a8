// The controls for how one kind of call is asked about, and the server's words for what will then happen.

import { fill, h } from "../lib/dom.js";
import { field, select } from "../ui/controls.js";
import { note } from "../ui/layout.js";

/** @import { Handling, Outcome } from "../lib/types.js" */

export const modes = {
  push_only: "Ask on the phone",
  push_first: "Phone first, then the desk",
  notify_only: "Tell the phone, ask at the desk",
  terminal_only: "Ask at the desk",
};
const actions = { wait: "Keep waiting", escalate: "Ask at the desk", deny: "Deny", approve: "Approve" };

// The protocol spells this as a wait of no time that ends in approval.
const OUTRIGHT = "outright";
const USUAL_SECONDS = 45;

/**
 * @param {Handling} handling which the controls change in place
 * @param {boolean} mayApprove offers "Approve without asking"
 */
export function handlingEditor(handling, mayApprove) {
  const outright = () => mayApprove && handling.timeoutSeconds === 0 && handling.timeoutAction === "approve";
  const seconds = (/** @type {"timeoutSeconds" | "pushFirstSeconds"} */ name) => {
    const input = h("input", { type: "number", name, inputmode: "numeric", min: Math.min(1, handling[name] || Number(outright())), max: 600, required: true, value: handling[name] });
    input.addEventListener("input", () => input.validity.valid && (handling[name] = input.valueAsNumber));
    return input;
  };
  const [timeout, headStart] = [seconds("timeoutSeconds"), seconds("pushFirstSeconds")];
  const action = select(actions, handling.timeoutAction, { name: "action", input: () => (handling.timeoutAction = action.value) });
  const approval = /** @type {HTMLOptionElement} */ (action.querySelector("[value=approve]"));
  const choices = mayApprove ? { ...modes, [OUTRIGHT]: "Approve without asking" } : modes;
  const mode = select(choices, outright() ? OUTRIGHT : handling.mode, { name: "mode", input: modeChosen });

  function modeChosen() {
    if (mode.value === OUTRIGHT) Object.assign(handling, { mode: "push_only", timeoutSeconds: 0, timeoutAction: "approve" });
    else if (outright()) Object.assign(handling, { mode: mode.value, timeoutSeconds: USUAL_SECONDS, timeoutAction: "wait" });
    else handling.mode = mode.value;
    timeout.value = String(handling.timeoutSeconds);
  }

  const [actionField, timeoutField, headStartField] = [field("If nobody answers", action), field("After seconds", timeout), field("Desk after seconds", headStart)];
  const forecast = h("div", { class: "forecast small", role: "status" });
  return {
    elements: [field("How to ask", mode), actionField, timeoutField, headStartField, forecast],

    /** @param {string} override whose mode brings its own fields into play, so that nothing hidden takes effect */
    arrange(override) {
      const inPlay = mode.value === OUTRIGHT ? [] : [mode.value, override];
      // An approval after silence counts only under the rule's own mode. Under an override, the desk is asked.
      approval.disabled = mode.value !== "push_only";
      action.value = approval.disabled && handling.timeoutAction === "approve" ? "escalate" : handling.timeoutAction;
      actionField.hidden = !inPlay.includes("push_only");
      timeout.disabled = timeoutField.hidden = actionField.hidden || action.value === "wait";
      headStart.disabled = headStartField.hidden = !inPlay.includes("push_first");
    },

    /**
     * @param {Outcome | undefined} outcome
     * @param {string[]} warnings
     */
    predict(outcome, warnings) {
      fill(forecast, ...warnings.map((text) => note("alert", "warning caution", text)), outcome && note("info", "muted", outcome.text));
    },
  };
}
