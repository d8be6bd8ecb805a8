// A yes that covers more than this one call.

import { h } from "../lib/dom.js";
import { button, form } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";

/** @import { Offer } from "../lib/types.js" */

/**
 * The person reads each offer in the machine's own words before choosing it.
 * @param {Offer[]} offers narrowest first
 * @param {(scope: string) => unknown} approve
 */
export function askScope(offers, approve) {
  const options = offers.map(({ scope, words }, i) => h("label", "option", h("input", { type: "radio", name: "scope", value: scope, checked: i === 0 }), h("span", "grow", words)));
  const chosen = () => {
    const scope = String(new FormData(choice).get("scope"));
    box.close();
    approve(scope); // the card shows what becomes of it
  };
  const choice = form("stack", chosen,
    h("fieldset", "options", h("legend", {}, "Approve this call, and do not ask again about:"), ...options),
    h("p", "muted small", "You can revoke it at any time, under Policy."),
    h("div", "buttons", button("Cancel", () => box.close()), h("button", "button solid", "Approve")));
  const box = dialog("Approve and remember", choice);
}
