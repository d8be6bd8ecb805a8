// The people of a team, for an admin.

import { pairFor } from "../devices/pairing.js";
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { ago, count, dotted } from "../lib/format.js";
import { me } from "../lib/me.js";
import { button, field, form, select } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { panel, row } from "../ui/layout.js";
import { loaded } from "../ui/loaded.js";
import { confirmThen } from "../ui/prompts.js";

/** @import { Person } from "../lib/types.js" */
/** @typedef {Person & {devices: number, machines: number, seenAt: number}} Listed */

const roleNames = { member: "Member", approver: "Approver", admin: "Admin" };

const powers = {
  member: "Sees, answers and stops only their own machines.",
  approver: "Sees, answers and stops everyone's machines.",
  admin: "Does what an approver does, and sets the policy and the people.",
};

/** @param {Pick<Person, "name" | "role">} person */
function personFields({ name: oldName, role: oldRole }) {
  const name = h("input", { name: "name", value: oldName, required: true, autofocus: oldName === "", autocomplete: "off" });
  const words = h("p", { class: "muted small", role: "status" });
  const explain = () => (words.textContent = powers[/** @type {keyof typeof powers} */ (role.value)]);
  const role = select(roleNames, oldRole, { name: "role", input: explain });
  explain();
  return { elements: [field("Name", name), field("Role", role), words], read: () => ({ name: name.value, role: role.value }) };
}

function addPerson() {
  const fields = personFields({ name: "", role: "member" });
  const add = async () => {
    const { person } = await api("POST", "people", fields.read());
    pairFor(person);
    box.close();
  };
  const box = dialog("Add a person", form("stack", add, ...fields.elements, h("div", "buttons", h("button", "button primary", "Make their link"))));
}

/** @param {Listed} person */
function remove({ id, name, machines, provider }) {
  confirmThen(`Remove ${name}?`, [
    "Their devices, keys and codes stop working at once, and so do the approvals of theirs that still stand. The history stays.",
    machines > 0 && `No kill switch here reaches their ${machines === 1 ? "machine" : count(machines, "machine")} afterwards.`,
    provider && "They cannot sign in through your provider until you let them back in.",
    id === me.id && "You will be signed out.",
  ], "Remove", () => api("DELETE", `people/${id}`));
}

/** @param {Listed} person */
function edit(person) {
  const fields = personFields(person);
  const save = () => api("PATCH", `people/${person.id}`, fields.read()).then(() => box.close());
  const instead = (/** @type {(person: Listed) => void} */ open) => () => {
    open(person);
    box.close();
  };
  const box = dialog(person.name, form("stack", save, ...fields.elements,
    person.provider && h("p", "muted small", "Your provider sets this role again whenever they sign in."),
    h("div", "buttons", button("Remove", instead(remove), { kind: "danger" }), button("Sign-in link", instead(pairFor)), h("button", "button primary", "Save"))));
}

/**
 * A row that stays keeps its listeners, so this reads the person afresh.
 * @param {string} id
 */
async function editLatest(id) {
  const person = (await listPeople()).find((other) => other.id === id);
  if (person?.role) edit(person);
}

/** @returns {Promise<Listed[]>} */
const listPeople = async () => (await api("GET", "people")).people;

/** @param {Listed} person */
function personRow({ id, name, role, devices, machines, seenAt }) {
  if (!role) return row("person", name, "Removed", button("Let back in", () => api("PATCH", `people/${id}`, { role: "member" }), { kind: "slim quiet", about: name, key: id }));
  const seen = seenAt ? `Seen ${ago(seenAt)}` : "Not signed in";
  const title = h("span", {}, name, " ", h("span", "pill", roleNames[role]));
  return row("person", title, dotted(id === me.id ? "You" : seen, devices > 0 && count(devices, "device"), machines > 0 && count(machines, "machine")),
    button("Edit", () => editLatest(id), { kind: "slim", about: name, key: id }));
}

/** @param {AbortSignal} signal */
export function peoplePanel(signal) {
  const list = h("ul", "rows people");
  const { element } = loaded(signal, "People", ["person", "device", "machine"], list, async () => fill(list, ...(await listPeople()).map(personRow)));
  return panel("People", button("Add a person", addPerson, { kind: "slim", icon: "plus" }), element);
}
