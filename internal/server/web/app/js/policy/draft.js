// The policy as the form holds it, and how edits are carried over to a newer revision.

/** @import { Handling, Policy, Rule } from "../lib/types.js" */
/** @typedef {{defaults: Handling, rules: Rule[], override: string, revision: number}} Draft */

/**
 * @param {Handling} from
 * @returns {Handling}
 */
const handlingOf = ({ mode, timeoutSeconds, timeoutAction, pushFirstSeconds }) => ({ mode, timeoutSeconds, timeoutAction, pushFirstSeconds });

/**
 * @param {string} tool
 * @param {Handling} handling
 * @returns {Rule}
 */
export const newRule = (tool, handling) => ({ tool, ...handlingOf(handling) });

/**
 * @param {Policy} policy
 * @returns {Draft}
 */
export const fromPolicy = (policy) => ({
  defaults: {
    mode: policy.defaultMode, timeoutSeconds: policy.defaultTimeoutSeconds,
    timeoutAction: policy.defaultTimeoutAction, pushFirstSeconds: policy.defaultPushFirstSeconds,
  },
  rules: policy.policies.map((rule) => newRule(rule.tool, rule)),
  override: policy.modeOverride ?? "",
  revision: policy.revision,
});

/**
 * @param {Draft} draft
 * @returns {Policy}
 */
export const toPolicy = ({ defaults, rules, override, revision }) => ({
  policies: rules, modeOverride: override, revision,
  defaultMode: defaults.mode, defaultTimeoutSeconds: defaults.timeoutSeconds,
  defaultTimeoutAction: defaults.timeoutAction, defaultPushFirstSeconds: defaults.pushFirstSeconds,
});

/**
 * Everything in this file builds its objects with their keys in one order.
 * @param {unknown} a
 * @param {unknown} b
 */
const equal = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/**
 * @param {Draft} a
 * @param {Draft} b
 */
export const sameSettings = (a, b) => equal({ ...a, revision: 0 }, { ...b, revision: 0 });

/**
 * Applies the edits that lead from base to mine on top of theirs. Saving mine as it
 * is would undo their change, and could bring back an approval that they removed.
 * @param {Draft} base
 * @param {Draft} mine
 * @param {Draft} theirs
 * @returns {Draft}
 */
export function rebase(base, mine, theirs) {
  const twin = (/** @type {Rule[]} */ rules, /** @type {Rule} */ rule) => rules.find(({ tool }) => tool === rule.tool);
  const edited = mine.rules.filter((rule) => !equal(rule, twin(base.rules, rule)));
  const removed = base.rules.filter((rule) => !twin(mine.rules, rule));
  const kept = theirs.rules.filter((rule) => !twin(removed, rule)).map((rule) => twin(edited, rule) ?? rule);
  return structuredClone({
    defaults: equal(mine.defaults, base.defaults) ? theirs.defaults : mine.defaults,
    rules: [...kept, ...edited.filter((rule) => !kept.includes(rule))],
    override: mine.override === base.override ? theirs.override : mine.override,
    revision: theirs.revision,
  });
}
