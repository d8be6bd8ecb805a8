// Connects a machine by the short code that gate login shows there.

import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ago } from "../lib/format.js";
import { button, field, form } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { toast } from "../ui/toast.js";

/**
 * Anyone can start a login and send its link, so the person is shown where it came from, and asked.
 * @param {string} code
 */
async function review(code) {
  const path = `logins/${encodeURIComponent(code)}`;
  /** @type {{name: string, address: string, createdAt: number}} */
  const login = await api("GET", path);
  const name = h("input", { value: login.name, name: "name", required: true, autocomplete: "off" });
  const connect = async () => {
    const { machine } = await api("POST", path, { name: name.value });
    box.close();
    toast(`${machine.name} has a key`);
  };
  const refuse = async () => {
    await api("DELETE", path);
    box.close();
    toast("The code no longer works");
  };
  const box = dialog("Did you start this?", form("stack", connect,
    h("p", "login-code mono", code.toUpperCase()),
    h("p", {}, `A machine at ${login.address} asked for a key ${ago(login.createdAt)}. Connect it only if you ran gate login there and it shows this code.`),
    field("Its name", name),
    h("div", "buttons", button("Refuse", refuse), h("button", "button primary", "Connect"))));
}

/** @param {string} given a code from a link, which is looked up at once */
export function enterCode(given = "") {
  const code = h("input", { class: "mono", name: "code", value: given, required: true, autofocus: true, autocomplete: "off", autocapitalize: "characters", spellcheck: "false", placeholder: "XXXX-XXXX" });
  const entry = form("stack", () => review(code.value.trim()).then(() => box.close()),
    field("The code that gate login shows", code), h("div", "buttons", h("button", "button primary", "Continue")));
  const box = dialog("Connect by a code", entry);
  if (given) entry.requestSubmit();
}
