// The team's policy, edited as text. Edits are kept until they are saved or discarded.

import { api, statusOf } from "../lib/api.js";
import { fill, h, say } from "../lib/dom.js";
import { keepDraft, readDraft } from "../lib/drafts.js";
import { dotted, moment } from "../lib/format.js";
import { button, field, form } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { note, panel } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";
import { toast } from "../ui/toast.js";
import { policyText, revisionsPanel } from "./revisions.js";

/** @import { Revision } from "./revisions.js" */
/** @typedef {{verdict: keyof typeof verdicts, level: string, rule?: string, reason?: string, needsOther?: boolean}} Judgement */
/** @typedef {{problem?: string, line?: number, report?: boolean, trial?: Judgement}} Check */

const DRAFT = "team policy";
const EXAMPLE = `mode = "auto"
report = true

[[rules]]
verdict = "deny"
command = "terraform destroy"
reason = "Use the pipeline."`;

const verdicts = {
  pass: { name: "No opinion", ending: "withdrawn" },
  allow: { name: "Allowed", ending: "approved" },
  ask: { name: "Asked about", ending: "expired" },
  deny: { name: "Refused", ending: "denied" },
};

const verbatim = { class: "mono", autocapitalize: "off", autocorrect: "off", spellcheck: "false" };

/** A textarea gives every line end as a newline, so text from elsewhere is compared in that form. */
const asTyped = (/** @type {string} */ text) => text.replace(/\r\n?/g, "\n");

/** @param {Judgement} trial */
function judgement({ verdict, level, rule, reason, needsOther }) {
  const { name, ending } = verdicts[verdict];
  return [
    h("p", "standing", h("span", { class: "pill", "data-ending": ending }, name), h("span", "muted small", dotted(level, rule !== "rule" && rule))),
    reason && h("p", {}, reason),
    needsOther && note("info", "", "The yes must come from someone other than the machine's owner."),
  ];
}

class TeamPolicyForm {
  /** The revision that the edits start from. */
  #base;
  /** The one in force, which differs if someone else has saved since. */
  #current;
  /** @type {string | undefined} what was last sent, which tells our own save from someone else's */
  #sent;
  #check;
  #text = h("textarea", { ...verbatim, name: "toml", wrap: "off", placeholder: EXAMPLE, input: () => this.#changed() });
  #numbers = h("pre", { class: "mono", "aria-hidden": "true" });
  #command = h("textarea", { ...verbatim, name: "command", rows: 2, placeholder: "terraform destroy", input: () => this.#check.refresh() });
  #revision = h("span", "muted small");
  #findings = h("div", { class: "forecast findings", role: "status" });
  #trial = h("div", { class: "forecast", role: "status" });
  #status = h("p", { class: "grow small", role: "status" });
  #bar = h("div", "saving", this.#status, button("Discard", () => this.#startFrom(this.#current), { about: "changes" }), h("button", "button primary", "Save policy"));

  /**
   * @param {AbortSignal} signal
   * @param {Revision} current
   */
  constructor(signal, current) {
    const draft = readDraft(DRAFT);
    this.#current = current;
    this.#base = /** @type {Revision} */ (draft?.base ?? current);
    this.#text.value = draft?.text ?? current.toml;
    this.#text.ariaLabel = "The team's policy";
    this.#check = loaded(signal, "The check of the policy", [], h("div"), () => this.#predict());
    this.element = form("stack", () => this.#save(),
      panel("Team policy", this.#revision,
        h("p", "muted small help", "Written like a ", h("code", {}, ".gate.toml"), ". Machines apply it over their own settings, which cannot loosen it."),
        h("div", "fields", h("div", "source", this.#numbers, this.#text), this.#findings)),
      panel("Try a command", h("span", "muted small", "Nothing runs"),
        h("p", "muted small help", "It is judged by the text above, in an empty project. Files, scripts and local settings can make a machine stricter."),
        h("div", "fields trial", field("Command", this.#command), this.#trial)),
      this.#check.element, this.#bar);
    this.#show();
  }

  get #edited() {
    return this.#text.value !== asTyped(this.#base.toml);
  }

  get #overtaken() {
    return this.#current.revision !== this.#base.revision;
  }

  /** @param {Revision} current */
  follow(current) {
    this.#current = current;
    const ours = [this.#sent, this.#text.value].includes(asTyped(current.toml));
    if (ours) this.#base = current;
    else if (!this.#edited) return this.#startFrom(current);
    this.#show();
  }

  /** @param {Revision} old put in the editor, to be saved as a new revision */
  restore(old) {
    this.#startFrom(this.#current, old.toml);
    this.#text.scrollIntoView({ block: "center" });
  }

  /** @param {Revision} base */
  #startFrom(base, text = base.toml) {
    this.#base = base;
    this.#text.value = text;
    this.#changed();
  }

  #changed() {
    this.#show();
    this.#check.refresh();
  }

  #show() {
    const { revision, by, createdAt } = this.#current;
    const lines = (this.#text.value || EXAMPLE).split("\n").length;
    this.#text.rows = Math.max(lines + 1, 8);
    say(this.#numbers, Array.from({ length: lines }, (_, i) => i + 1).join("\n"));
    say(this.#revision, revision ? `Revision ${revision}, ${moment(createdAt)}` : "None yet");
    keepDraft(DRAFT, this.#edited && { base: this.#base, text: this.#text.value });
    this.#bar.hidden = !this.#edited && !this.#overtaken;
    this.#bar.classList.toggle("moved", this.#overtaken);
    say(this.#status, this.#overtaken ? `${by} saved revision ${revision} meanwhile. Your edits do not include it.` : "Not saved yet");
  }

  async #predict() {
    /** @type {Check} */
    let check = {}; // after a failure, no words about an earlier draft stay
    try {
      check = await api("POST", "team-policy/check", { toml: this.#text.value, command: this.#command.value.trim() });
    } finally {
      const { problem, line, report, trial } = check;
      fill(this.#findings,
        problem && note("alert", "warning", problem.charAt(0).toUpperCase() + problem.slice(1)),
        line !== undefined && h("div", {}, button(`Go to line ${line}`, () => this.#goTo(line), { kind: "slim" })),
        report !== undefined && note("info", "muted small", report
          ? "Machines report their status, asks, refusals and ledger anchors."
          : "Machines report nothing. Add report = true to see their versions and refusals."));
      fill(this.#trial, ...(trial ? judgement(trial) : []));
    }
  }

  /** @param {number} line */
  #goTo(line) {
    const lines = this.#text.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    this.#text.focus();
    this.#text.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  }

  async #save() {
    if (!this.#overtaken) return this.#put(this.#base);
    const theirs = this.#current;
    const box = dialog(`Replace revision ${theirs.revision}?`, form("stack", () => this.#put(theirs).then(() => box.close()),
      h("p", {}, `${theirs.by} saved this while you were editing. Copy what you want to keep of it into your text first.`), policyText(theirs),
      h("div", "buttons", button("Cancel", () => box.close()), h("button", "button danger solid", "Replace"))));
  }

  /** @param {Revision} replaced */
  async #put({ revision }) {
    const toml = (this.#sent = this.#text.value);
    try {
      this.follow(await api("PUT", "team-policy", { toml, revision }));
    } catch (error) {
      // A save whose reply was lost may have counted.
      await api("GET", "team-policy").then((current) => this.follow(current), () => {});
      const counted = this.#current.revision !== revision && this.#current.toml === toml;
      if (!counted && statusOf(error) === 409) return;
      if (!counted) throw error;
    } finally {
      this.#sent = undefined;
    }
    toast(`Saved as revision ${this.#current.revision}`);
  }
}

/** @param {AbortSignal} signal */
export function teamPolicySection(signal) {
  /** @type {TeamPolicyForm | undefined} */
  let editor;
  const holder = h("div");
  signal.addEventListener("abort", () => readDraft(DRAFT) && toast("Your edits to the team's policy are kept, but not saved yet."));
  const { element } = loaded(signal, "The team's policy", ["team_policy"], holder, async () => {
    const current = await api("GET", "team-policy");
    if (!editor) holder.append((editor = new TeamPolicyForm(signal, current)).element);
    editor.follow(current);
  });
  return [element, revisionsPanel(signal, (old) => editor?.restore(old))];
}
