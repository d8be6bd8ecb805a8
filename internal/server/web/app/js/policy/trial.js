// A box to try a command against the rules in the form. Nothing runs.

import { fill, h } from "../lib/dom.js";
import { field } from "../ui/controls.js";
import { note, panel } from "../ui/layout.js";

/** @import { Rule, Trial } from "../lib/types.js" */

/** @param {() => void} changed */
export function trialBox(changed) {
  const command = h("textarea", {
    class: "mono", name: "command", rows: 2, placeholder: "git push --force origin main",
    autocapitalize: "off", autocorrect: "off", spellcheck: "false", input: changed,
  });
  const result = h("div", { class: "forecast", role: "status" });
  return {
    element: panel("Try a command", h("span", "muted small", "Nothing runs"),
      h("p", "muted small help", "This takes each command to be risky. It cannot look into the machine's scripts."),
      h("div", "fields trial", field("Command", command), result)),
    command: () => command.value.trim(),

    /**
     * @param {Trial | undefined} trial
     * @param {Rule[]} rules
     */
    show(trial, rules) {
      const match = (/** @type {Trial["commands"][number]} */ { command, rule }) =>
        h("p", "small", h("code", {}, command), ...(rules[rule] ? [" matches ", h("code", {}, rules[rule].tool)] : [" matches no rule"]));
      fill(result, ...(trial?.commands ?? []).map(match), trial && note("info", "", trial.outcome.text));
    },
  };
}
