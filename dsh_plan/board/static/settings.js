// The settings tab. Its fields come from the config schema.
import { call, get } from "./api.js";
import { $, capital, count, draw, h, prose, state } from "./dom.js";
import { board, dismissFailures, say } from "./shell.js";

let controls = new Map();
// The file may change under the form, so a save sends all that the user has set, whether or not it looks changed.
// By field: "typed" or "reset".
const touched = new Map();
let drawn;

function valueOf(field, control) {
  if (field.type === "boolean") return control.checked;
  return control.type === "number" ? control.valueAsNumber : control.value;
}

const editable = () => [...controls].filter(([field]) => !field.readOnly);
const edited = () => editable().filter(([field, control]) => valueOf(field, control) !== (field.value ?? ""));

addEventListener("beforeunload", (event) => edited().length && event.preventDefault());

export async function drawSettings() {
  if (touched.size) return;
  try {
    const form = await get("settings/form");
    if (!touched.size && drawn !== (drawn = JSON.stringify(form))) show(form);
  } catch (error) {
    drawn = null;
    draw($("settings"), state("The settings cannot be shown", h("p", {}, prose(error.message))));
  }
}

function showSaved() {
  touched.clear();
  drawn = null;
  return drawSettings();
}

function controlFor(field) {
  const common = { id: `setting-${field.key}`, "data-key": field.key, "aria-describedby": `about-${field.key}` };
  if (field.enum) return h("select", common, field.enum.map((value) => h("option", { value }, value)));
  if (field.type === "boolean") return h("input", { ...common, type: "checkbox", role: "switch" });
  if (field.type === "string") return h("input", { ...common, type: "text", readonly: field.readOnly, placeholder: field.readOnly && "Not set" });
  const step = field.type === "integer" ? 1 : "any";
  return h("input", { ...common, type: "number", required: true, min: field.minimum, max: field.maximum, step });
}

const warning = (obstacle) => obstacle && h("p.banner", {}, `Notifications cannot be sent. ${obstacle}`);

function show({ file, fields, obstacle }) {
  controls = new Map(fields.map((field) => [field, controlFor(field)]));
  const status = h("span.quiet", { role: "status" });
  const update = () => (status.textContent = edited().length ? count(edited().length, "unsaved change") : touched.size ? "Not saved yet" : "No unsaved changes");
  const fill = (pairs, source) => {
    for (const [field, control] of pairs) control[field.type === "boolean" ? "checked" : "value"] = field[source] ?? "";
    update();
  };
  const oninput = ({ target }) => {
    touched.set(fields.find((field) => controls.get(field) === target), "typed");
    update();
  };
  const reset = () => {
    for (const [field] of editable()) touched.set(field, "reset");
    fill(editable(), "default");
  };
  const onsubmit = async (event) => {
    event.preventDefault();
    if (!touched.size) return say("There was nothing to save."), showSaved();
    const body = {};
    for (const [field, how] of touched) {
      const names = field.key.split(".");
      const value = how === "reset" ? null : valueOf(field, controls.get(field));
      names.slice(0, -1).reduce((group, name) => (group[name] ??= {}), body)[names.at(-1)] = value;
    }
    dismissFailures();
    // What is typed now would be lost when the saved values are shown.
    for (const [, control] of editable()) control.readOnly = true;
    try {
      await call("PUT", "settings", body);
      await showSaved();
      say("Saved the settings.");
    } catch (error) {
      for (const [, control] of editable()) control.readOnly = false;
      say(error.message, { failed: true });
    }
  };
  const row = ([field, control]) =>
    h(
      "div.field",
      {},
      h(
        "div",
        {},
        h("label", { for: control.id }, capital(field.key.split(".").at(-1).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`))),
        h("p.quiet", { id: `about-${field.key}` }, prose(capital(field.description ?? "")), field.readOnly && ". Set only in the file."),
      ),
      control,
    );
  const groupOf = (field) => (field.key.includes(".") ? field.key.split(".")[0] : "delivery");
  const groups = [...new Set(fields.map(groupOf))].map((name) =>
    h("fieldset", {}, h("legend", {}, capital(name)), [...controls].filter(([field]) => groupOf(field) === name).map(row)),
  );
  const button = (words, onclick) => h("button", { type: "button", onclick, "data-key": words }, words);
  fill(controls, "value");
  draw(
    $("settings"),
    h("h2", {}, "Notifications"),
    h("p.quiet", {}, board.view?.demo ? "The demo keeps these only until it ends, and sends nothing." : ["They hold for all your repos, and are kept in ", h("code", {}, file)]),
    h("div", { role: "alert" }, warning(obstacle)),
    h(
      "form",
      { onsubmit, oninput },
      h("div.groups", {}, groups),
      h(
        "div.actions",
        {},
        h("button.primary", { "data-key": "save" }, "Save"),
        button("Discard", showSaved),
        button("Reset to defaults", reset),
        status,
      ),
    ),
  );
}
