// The settings tab. Its fields come from the config schema.
import { call, get } from "./api.js";
import { $, capital, count, draw, h, prose, state } from "./dom.js";
import { board, say } from "./shell.js";

let controls = new Map();

function valueOf(field, control) {
  if (field.type === "boolean") return control.checked;
  return control.type === "number" ? control.valueAsNumber : control.value;
}

const editable = () => [...controls].filter(([field]) => !field.readOnly);
const edited = () => editable().filter(([field, control]) => valueOf(field, control) !== (field.value ?? ""));

addEventListener("beforeunload", (event) => edited().length && event.preventDefault());

export async function drawSettings() {
  if (edited().length) return;
  try {
    const form = await get("settings/form");
    if (!edited().length) show(form);
  } catch (error) {
    draw($("settings"), state("The settings cannot be shown", h("p", {}, prose(error.message))));
  }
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
  const trouble = h("div", { role: "alert" }, warning(obstacle));
  controls = new Map(fields.map((field) => [field, controlFor(field)]));
  const status = h("span.quiet", { role: "status" });
  const update = () => (status.textContent = edited().length ? count(edited().length, "unsaved change") : "No unsaved changes");
  const fill = (pairs, source) => {
    for (const [field, control] of pairs) control[field.type === "boolean" ? "checked" : "value"] = field[source] ?? "";
    update();
  };
  const onsubmit = async (event) => {
    event.preventDefault();
    const [body, sent] = [{}, edited().map(([field, control]) => [field, valueOf(field, control)])];
    for (const [field, value] of sent) {
      const names = field.key.split(".");
      names.slice(0, -1).reduce((group, name) => (group[name] ??= {}), body)[names.at(-1)] = value;
    }
    try {
      await call("PUT", "settings", body);
      for (const [field, value] of sent) field.value = value;
      update();
      say("Saved the settings.");
      draw(trouble, warning((await get("settings/form")).obstacle));
    } catch (error) {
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
    trouble,
    h(
      "form",
      { onsubmit, oninput: update },
      h("div.groups", {}, groups),
      h(
        "div.actions",
        {},
        h("button.primary", { "data-key": "save" }, "Save"),
        button("Discard", () => fill(controls, "value")),
        button("Reset to defaults", () => fill(editable(), "default")),
        status,
      ),
    ),
  );
}
