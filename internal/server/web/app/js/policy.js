import { api } from "./api.js";
import { h } from "./dom.js";
import { watch } from "./live.js";
import { button, field, form, panel, select, toast } from "./ui.js";

/** @import { Policy, Rule } from "./types.js" */

const modes = {
  push_only: "Ask on the phone",
  push_first: "Phone first, then the desk",
  notify_only: "Tell the phone, ask at the desk",
  terminal_only: "Ask at the desk",
};
const actions = { escalate: "Ask at the desk", deny: "Deny", wait: "Keep waiting", approve: "Approve" };

// The protocol spells this as a wait of no time that ends in approval.
const OUTRIGHT = "outright";

/**
 * The controls for how one kind of call is asked about. Only those that the mode uses are shown.
 * @param {Rule} rule
 * @param {Record<string, string>} choices
 */
function handling(rule, choices) {
  const outright = OUTRIGHT in choices && rule.timeoutSeconds === 0 && rule.timeoutAction === "approve";
  const seconds = (/** @type {number} */ value) => h("input", { type: "number", inputmode: "numeric", min: 1, max: 600, required: true, value });
  const mode = select(choices, outright ? OUTRIGHT : rule.mode, { class: "mode", change: arrange });
  const timeout = seconds(rule.timeoutSeconds || 45);
  const headStart = seconds(rule.pushFirstSeconds || 20);
  const action = select(actions, outright ? "escalate" : rule.timeoutAction, { class: "action", change: arrange });
  const warning = h("p", "muted small wide", "Silence approves only on machines whose own settings allow it. Elsewhere the desk is asked.");
  const fields = [field("How to ask", mode), field("Seconds to wait", timeout), field("Seconds to wait", headStart), field("If nobody answers", action), warning];

  function arrange() {
    const phone = mode.value === "push_only";
    const shown = [true, phone && action.value !== "wait", mode.value === "push_first", phone, phone && action.value === "approve"];
    fields.forEach((element, i) => (element.hidden = !shown[i]));
    [timeout.disabled, headStart.disabled] = [!shown[1], !shown[2]];
  }
  arrange();

  const read = () => {
    const chosen = { mode: mode.value, timeoutSeconds: timeout.valueAsNumber || 45, timeoutAction: action.value, pushFirstSeconds: headStart.valueAsNumber || 20 };
    return mode.value === OUTRIGHT ? { ...chosen, mode: "push_only", timeoutSeconds: 0, timeoutAction: "approve" } : chosen;
  };
  return { fields, read };
}

/**
 * @param {Rule[]} initial
 * @param {Rule} template for a new rule
 * @param {() => void} touch
 */
function ruleList(initial, template, touch) {
  /** @type {Set<() => Rule>} */
  const readers = new Set();
  const list = h("ol", "rules");
  const add = (/** @type {Rule} */ rule) => {
    const pattern = h("input", { class: "mono", value: rule.tool, placeholder: "Bash(git push:*)", required: true, maxlength: 500, autocapitalize: "off", spellcheck: "false" });
    const how = handling(rule, { ...modes, [OUTRIGHT]: "Approve without asking" });
    const read = () => ({ tool: pattern.value.trim(), ...how.read() });
    const remove = () => {
      readers.delete(read);
      item.remove();
      adder.focus();
      touch();
    };
    const item = h("li", "fields", field("Pattern", pattern), ...how.fields, button("Remove", remove, { kind: "quiet", about: "this rule" }));
    readers.add(read);
    list.append(item);
    return pattern;
  };
  const adder = button("Add rule", () => {
    add(template).focus();
    touch();
  }, { kind: "slim", icon: "plus" });
  initial.forEach(add);
  const code = (/** @type {string} */ text) => h("code", {}, text);
  const help = h("p", "muted small help", "The closest pattern wins: ", code("Bash(git push)"), " is that command alone, ",
    code("Bash(git push:*)"), " any that starts so, and ", code("Bash"), " every command. No rule lifts a call that Gate refuses outright.");
  return { element: panel("Rules", adder, list, help), read: () => [...readers].map((read) => read()) };
}

/**
 * @param {Policy} policy
 * @param {() => void} touch
 * @param {() => void} reload
 */
function editor(policy, touch, reload) {
  const usual = {
    tool: "", mode: policy.defaultMode, timeoutSeconds: policy.defaultTimeoutSeconds,
    timeoutAction: policy.defaultTimeoutAction, pushFirstSeconds: policy.defaultPushFirstSeconds,
  };
  const defaults = handling(usual, modes);
  const rules = ruleList(policy.policies, usual, touch);
  const override = select({ "": "None: follow the policy", ...modes }, policy.modeOverride ?? "");
  const save = async () => {
    const { mode, timeoutSeconds, timeoutAction, pushFirstSeconds } = defaults.read();
    await api("PUT", "policy", {
      policies: rules.read(), modeOverride: override.value, revision: policy.revision,
      defaultMode: mode, defaultTimeoutSeconds: timeoutSeconds, defaultTimeoutAction: timeoutAction, defaultPushFirstSeconds: pushFirstSeconds,
    });
    toast("Policy saved");
    reload();
  };
  const help = (/** @type {string} */ text) => h("p", "muted small help", text);
  return form("stack", save,
    panel("Risky calls", null, h("div", "fields", ...defaults.fields), help("Machines pick up a change within five minutes. No wait outlasts the hook's own deadline.")),
    rules.element,
    panel("Override", null, h("div", "fields", field("How to ask about everything", override)), help("Applies at once, until you change it back. Use it to keep the phone quiet while you are at the desk.")),
    h("div", "buttons saving", button("Discard changes", reload), h("button", "button primary", "Save policy")));
}

/** @param {AbortSignal} signal */
export function policyPage(signal) {
  let edited = false;
  let revision = -1;
  const touch = () => (edited = true);
  const reload = () => {
    [edited, revision] = [false, -1];
    refresh();
  };
  const holder = h("div", { input: touch });
  const refresh = watch(signal, ["policy"], async () => {
    /** @type {Policy} */
    const policy = await api("GET", "policy");
    if (edited || policy.revision === revision) return; // saving over someone's change is refused
    revision = policy.revision;
    holder.replaceChildren(editor(policy, touch, reload));
  });
  return [holder];
}
