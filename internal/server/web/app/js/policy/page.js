// The policy form. Edits are kept until they are saved or discarded, whatever else happens.

import { api, statusOf } from "../lib/api.js";
import { h, say } from "../lib/dom.js";
import { keepDraft, readDraft } from "../lib/drafts.js";
import { isAdmin } from "../lib/me.js";
import { button, form } from "../ui/controls.js";
import { note } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";
import { toast } from "../ui/toast.js";
import { fromPolicy, rebase, sameSettings, toPolicy } from "./draft.js";
import { policyEditor } from "./editor.js";
import { grantsPanel } from "./grants.js";
import { trialBox } from "./trial.js";

/** @import { PolicyCheck } from "../lib/types.js" */
/** @import { Draft } from "./draft.js" */

const DRAFT = "policy";
const MOVED = "The policy was changed elsewhere. Your edits are now on top of that change, and are not saved yet.";

class PolicyForm {
  /** The revision that the edits start from. */
  #saved;
  #draft;
  /** @type {Draft | undefined} what was last sent, which tells our own save from someone else's */
  #sent;
  #editor;
  #preview;
  #fields = h("fieldset", { class: "bare", disabled: !isAdmin() });
  #trial = trialBox(() => this.#preview.refresh());
  #status = h("p", { class: "grow small", role: "status" });
  #bar = h("div", "saving", this.#status, button("Discard", () => this.#discard(), { about: "changes" }), h("button", "button primary", "Save policy"));

  /**
   * @param {AbortSignal} signal
   * @param {Draft} saved
   * @param {Draft} draft
   */
  constructor(signal, saved, draft) {
    this.#saved = saved;
    this.#draft = draft;
    this.#editor = this.#edit();
    this.#preview = loaded(signal, "What the policy will do", [], h("div"), () => this.#predict());
    this.element = form("stack", () => this.#save(), this.#fields, this.#trial.element, this.#preview.element, this.#bar);
    this.#keep();
  }

  get #edited() {
    return !sameSettings(this.#draft, this.#saved);
  }

  /**
   * Takes the server's current policy.
   * @param {Draft} current
   */
  follow(current) {
    if (current.revision === this.#saved.revision) return;
    const ours = this.#sent !== undefined && sameSettings(current, this.#sent);
    const next = ours ? this.#draft : rebase(this.#saved, this.#draft, current);
    this.#sent = undefined;
    this.#saved = current;
    this.#draft.revision = current.revision;
    if (!sameSettings(next, this.#draft)) this.#replace(next);
    this.#keep(ours ? undefined : MOVED);
  }

  #edit() {
    const editor = policyEditor(this.#draft, () => {
      this.#keep();
      this.#preview.refresh();
    });
    this.#fields.replaceChildren(editor.element);
    return editor;
  }

  /** @param {Draft} draft */
  #replace(draft) {
    this.#draft = draft;
    this.#editor = this.#edit();
    this.#preview.refresh();
  }

  #discard() {
    this.#replace(structuredClone(this.#saved));
    this.#keep();
  }

  #keep(status = "Not saved yet") {
    keepDraft(DRAFT, this.#edited && { saved: this.#saved, draft: this.#draft });
    this.#bar.hidden = !this.#edited;
    this.#bar.classList.toggle("moved", status === MOVED);
    say(this.#status, status);
  }

  async #predict() {
    const rules = this.#draft.rules.filter(({ tool }) => tool !== ""); // a new rule has no pattern yet
    /** @type {PolicyCheck} */
    let check = {}; // after a failure, no words about an earlier draft stay
    try {
      check = await api("POST", "policy/check", { policy: toPolicy({ ...this.#draft, rules }), command: this.#trial.command() });
    } finally {
      this.#editor.predict(check, rules);
      this.#trial.show(check.trial, rules);
    }
  }

  async #save() {
    if (!this.#edited) return;
    const sent = (this.#sent = structuredClone(this.#draft));
    try {
      this.follow(fromPolicy(await api("PUT", "policy", toPolicy(sent))));
    } catch (error) {
      // A save whose reply was lost may have counted.
      await api("GET", "policy").then((policy) => this.follow(fromPolicy(policy)), () => {});
      const counted = sameSettings(this.#saved, sent);
      if (!counted && statusOf(error) === 409) return this.#keep(MOVED);
      if (!counted) throw error;
    }
    toast("Policy saved");
  }
}

/** @param {AbortSignal} signal */
export function policyPage(signal) {
  /** @type {PolicyForm | undefined} */
  let policyForm;
  const holder = h("div");
  signal.addEventListener("abort", () => readDraft(DRAFT) && toast("Your policy edits are kept, but not saved yet."));
  const { element } = loaded(signal, "The policy", ["policy"], holder, async () => {
    const current = fromPolicy(await api("GET", "policy"));
    if (!policyForm) {
      const { saved = current, draft = structuredClone(current) } = (isAdmin() && readDraft(DRAFT)) || {};
      policyForm = new PolicyForm(signal, saved, draft);
      holder.append(policyForm.element);
    }
    policyForm.follow(current);
  });
  return [...(isAdmin() ? [] : [note("info", "muted", "Only an admin can change the policy.")]), element, grantsPanel(signal)];
}
