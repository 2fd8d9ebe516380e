// The controls of the page, kept in step with the URL. Only what differs from the default is written.

const controls = [...document.querySelectorAll("input[name], select[name], textarea[name]")];
const presets = controls.filter((control) => control.name === "presets");
const names = [...new Set(controls.map((control) => control.name))];
const named = (name) => controls.find((control) => control.name === name);

export const ruleNames = [...document.getElementById("rules").elements].map((rule) => rule.name);

/** A refusal of the server's, with the setting that it begins with called as on the page. */
export function inPageWords({ error, setting }) {
  const label = named(setting)?.dataset.label;
  return label ? label + error.slice(setting.length) : error;
}

export function get(name) {
  const control = named(name);
  if (name === "presets") return presets.filter((box) => box.checked).map((box) => box.value);
  if (control.type === "checkbox") return control.checked;
  // An empty number goes as it is, for the server to say what is wrong with it.
  return control.type === "number" && control.value ? control.valueAsNumber : control.value;
}

export function set(name, value) {
  const control = named(name);
  if (name === "presets") for (const box of presets) box.checked = value.split(",").includes(box.value);
  else if (control.type === "checkbox") control.checked = String(value) === "true";
  else control.value = value;
}

// A browser may refill the controls on reload, so the defaults are taken from the markup.
for (const form of document.forms) form.reset();
named("seed").value = named("seed").defaultValue;
const defaults = Object.fromEntries(names.map((name) => [name, String(get(name))]));

export const changed = (among) => among.filter((name) => String(get(name)) !== defaults[name]);
export const values = (among) => Object.fromEntries(among.map((name) => [name, get(name)]));

export function readUrl() {
  const query = new URLSearchParams(location.search);
  for (const name of names) set(name, query.get(name) ?? defaults[name]);
}

/** A change is a step in the history, so that Back takes it back. */
export function writeUrl() {
  const url = new URL(location);
  url.search = new URLSearchParams(values(changed(names)));
  if (url.href !== location.href) history.pushState(null, "", url);
}

/** The command line that gives the same result as a run of these settings. */
export function command() {
  const flags = changed([...ruleNames, "games", "seed"]).map((name) => {
    const flag = name.replaceAll("_", "-");
    const value = get(name);
    return typeof value === "boolean" ? `--${value ? "" : "no-"}${flag}` : `--${flag} ${value}`;
  });
  return ["placings arena", ...flags].join(" ");
}
