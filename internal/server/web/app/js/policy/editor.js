// The fields of the policy form.

import { h } from "../lib/dom.js";
import { button, field, select } from "../ui/controls.js";
import { panel } from "../ui/layout.js";
import { newRule } from "./draft.js";
import { handlingEditor, modes } from "./handling.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { PolicyCheck, Rule } from "../lib/types.js" */
/** @import { Draft } from "./draft.js" */

/** @param {Child[]} children */
const help = (...children) => h("p", "muted small help", ...children);

/** @param {string} text */
const code = (text) => h("code", {}, text);

/**
 * @param {Draft} draft
 * @param {() => void} changed
 */
function ruleList(draft, changed) {
  /** @type {Map<Rule, ReturnType<typeof handlingEditor>>} */
  const editors = new Map();
  const list = h("ol", "rules");

  /** @param {Rule} rule */
  function show(rule) {
    const typing = { autocapitalize: "off", autocorrect: "off", autocomplete: "off", spellcheck: "false" };
    const pattern = h("input", { class: "mono", name: "pattern", value: rule.tool, placeholder: "Bash(git push:*)", required: true, ...typing });
    pattern.addEventListener("input", () => (rule.tool = pattern.value.trim()));
    const editor = handlingEditor(rule, true);
    const remove = () => {
      draft.rules = draft.rules.filter((other) => other !== rule);
      editors.delete(rule);
      item.remove();
      adder.focus({ preventScroll: true });
      changed();
    };
    const item = h("li", "fields", h("div", "pattern", field("Pattern", pattern), button("Remove", remove, { kind: "slim quiet", about: "this rule" })), ...editor.elements);
    editors.set(rule, editor);
    list.append(item);
    return pattern;
  }

  const adder = button("Add rule", () => {
    const rule = newRule("", draft.defaults);
    draft.rules.push(rule);
    show(rule).focus();
    changed();
  }, { kind: "slim", icon: "plus" });
  draft.rules.forEach(show);
  const syntax = help("The closest pattern wins: ", code("Bash(git push)"), " is that command alone, ",
    code("Bash(git push:*)"), " any that starts so, and ", code("Bash"), " every command. No rule lifts a call that Gate refuses outright.");
  return { element: panel("Rules", adder, syntax, list), editors };
}

/**
 * @param {Draft} draft which the fields change in place
 * @param {() => void} changed
 */
export function policyEditor(draft, changed) {
  const edited = () => {
    arrange();
    changed();
  };
  const defaults = handlingEditor(draft.defaults, false);
  const rules = ruleList(draft, edited);
  const override = select({ "": "None: follow the policy", ...modes }, draft.override, { name: "override", input: () => (draft.override = override.value) });
  const arrange = () => [defaults, ...rules.editors.values()].forEach((editor) => editor.arrange(draft.override));
  arrange();

  return {
    element: h("div", { class: "stack", input: edited },
      panel("Risky calls", null, help("How you are asked when no rule matches."), h("div", "fields defaults", ...defaults.elements)),
      rules.element,
      panel("Override", null, help("Holds until you change it back. Use it to keep the phone quiet while you are at the desk."),
        h("div", "fields", field("How to ask about everything", override)))),

    /**
     * @param {PolicyCheck} check
     * @param {Rule[]} checked the rules that its indexes refer to, which may have been removed since
     */
    predict(check, checked) {
      const warnings = (/** @type {number} */ index) => (check.warnings ?? []).filter(({ rule }) => rule === index).map(({ text }) => text);
      defaults.predict(check.defaults, warnings(-1));
      checked.forEach((rule, i) => rules.editors.get(rule)?.predict(check.rules?.[i], warnings(i)));
    },
  };
}
