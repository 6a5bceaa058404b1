// The question. The form's fields hold it, under the names of the command's options, and a link
// holds the same names and values after its '#'.
"use strict";

const form = /** @type {HTMLFormElement} */ (byId("question"));

/** Each limit of an SM, and what it starts as for an invented GPU. */
const LIMITS = {
  "threads-per-sm": "1536", "max-blocks-per-sm": "8", "regs-per-sm": "64K", "smem-per-sm": "48K",
};

/** What each paste offers a choice in, and the fields that it fills itself. */
const PASTES = {
  dump: { menu: "index", replaces: ["sms", ...Object.keys(LIMITS)] },
  log: { menu: "kernel", replaces: ["regs", "smem", "barriers"] },
};

/** @typedef {keyof typeof PASTES} PasteKind */

const PASTE_KINDS = /** @type {PasteKind[]} */ (Object.keys(PASTES));

/**
 * The pastes that the library accepted.
 * @type {Set<PasteKind>}
 */
const pasted = new Set();

/**
 * @param {string} id
 * @returns {HTMLInputElement} Or a menu or text area, which have what the page uses of one.
 */
function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @returns {HTMLInputElement[]} */
function namedFields() {
  return all("main [name]").map(({ id }) => field(id));
}

/** @returns {URLSearchParams} The fields that are in use and filled in. */
function readForm() {
  const state = new URLSearchParams();
  for (const { name, type, value, checked, hidden } of namedFields()) {
    if (!hidden && (type === "checkbox" ? checked : value.trim())) state.set(name, value);
  }
  return state;
}

/**
 * @param {URLSearchParams} state
 * @returns {[string, string][]} What the command would get as options.
 */
function optionsOf(state) {
  return [...state].filter(([name]) => !Object.hasOwn(PASTES, name));
}

/** @returns {boolean} */
function hasLimits() {
  return Object.keys(LIMITS).some(name => field(name).value.trim());
}

/**
 * @param {number[] | null} block
 * @returns {string[]} Every block with its threads and its depth, from the widest to the tallest.
 */
function shapesOf(block) {
  const [x, y, z] = block ?? [0, 0, 0];
  const area = Math.min(x * y, 4096);
  const widths = Array.from({ length: area }, (_, i) => area - i).filter(side => area % side === 0);
  return widths.map(side => shape([side, area / side, z]));
}

/**
 * @param {string} id
 * @param {Entry[]} entries
 */
function fillMenu(id, entries) {
  /** @type {Map<string, HTMLElement>} */
  const groups = new Map([["", byId(id)]]);
  byId(id).replaceChildren();
  for (const { value, label, group } of entries) {
    if (!groups.has(group)) {
      groups.set(group, byId(id).appendChild(Object.assign(make("optgroup"), { label: group })));
    }
    groups.get(group)?.append(new Option(label, value));
  }
}

/**
 * Hands a paste to the library, and offers what it found there.
 * @param {Core} core
 * @param {PasteKind} kind
 */
function readPaste(core, kind) {
  const found = attempt(() => core.paste(kind, field(kind).value));
  const refused = found instanceof Refusal;
  const { entries, notes } = refused ? { entries: [], notes: [found.message] } : found;
  const menu = field(PASTES[kind].menu);
  const chosen = menu.value;
  fillMenu(menu.id, entries);
  if (entries.some(({ value }) => value === chosen)) menu.value = chosen;
  if (entries.length) pasted.add(kind);
  else pasted.delete(kind);
  menu.hidden = !pasted.has(kind);
  byId("gpu").hidden = pasted.has("dump");
  field(kind).setAttribute("aria-invalid", String(refused));
  showText(`${kind}-message`, notes.map(sentence).join("\n"));
}

/**
 * Adds a value that a menu lacks, such as "8.6" for a GPU.
 * @param {string} name
 * @param {string} value
 */
function setField(name, value) {
  const target = field(name);
  if (target.type === "checkbox") {
    target.checked = !["", "0", "off", "false"].includes(value);
    return;
  }
  target.value = value;
  if (value && target instanceof HTMLSelectElement && target.selectedIndex < 0) {
    target.add(new Option(value, value, false, true), 0);
  }
}

/**
 * Puts a link's state into the form, leaving out what is wrong with it.
 * @param {Core} core
 * @param {URLSearchParams} state
 * @returns {string[]} What was wrong.
 */
function writeForm(core, state) {
  for (const kind of PASTE_KINDS) {
    field(kind).value = state.get(kind) ?? "";
    readPaste(core, kind);
  }
  const names = namedFields().map(({ name }) => name);
  const known = optionsOf(state).filter(([name, value]) => value && names.includes(name));
  const faults = core.ask(known);
  for (const name of state.keys()) {
    if (!names.includes(name)) faults.set(name, `this page has no field '${name.slice(0, 40)}'`);
  }
  for (const name of names) {
    const given = faults.has(name) ? "" : state.get(name) ?? "";
    const value = name === "gpu" ? core.call("page_menu_value", [given]) : given;
    const keepsFirst = !value && ["index", "kernel"].includes(name);
    if (!Object.hasOwn(PASTES, name) && !keepsFirst) setField(name, value);
    const fold = field(name).closest("details");
    if (fold && value) fold.open = true;
  }
  return [...faults.values()];
}

/**
 * Moves the sliders to the values in use, which an empty field also shows, faintly.
 * @param {Answer} answer
 */
function showUsedValues(answer) {
  const used = usedValues(answer);
  const threads = answer.block?.reduce((product, side) => product * side);
  for (const [name, value] of Object.entries(used)) setAttribute(field(name), "placeholder", value);
  setAttribute(field("block"), "placeholder", shape(answer.block));
  field("advised").checked = !field("block").value.trim();
  for (const { id, dataset: { sets = "" } } of all("[data-sets]")) {
    setAttribute(field(id), "max", `${answer.most[sets] || ""}`);
    field(id).value = `${(sets === "block" ? threads : used[sets]) || 0}`;
  }
  const shapes = shapesOf(answer.block);
  setAttribute(field("shape-slider"), "max", `${Math.max(shapes.length - 1, 0)}`);
  setAttribute(field("shape-slider"), "aria-valuetext", shape(answer.block));
  field("shape-slider").value = `${shapes.indexOf(shape(answer.block))}`;
  showText("shape", shape(answer.block).replaceAll("x", " × "));
}

/** @param {Map<string, string>} refusals */
function markRefusedFields(refusals) {
  for (const input of namedFields()) {
    if (Object.hasOwn(PASTES, input.name)) continue;
    setAttribute(input, "aria-invalid", String(refusals.has(input.name)));
  }
  showText("access-message", sentence(refusals.get("access") ?? ""));
}

/**
 * @param {Answer} answer
 * @returns {Record<string, string>} What each field stands at when it is left empty.
 */
function usedValues({ kernel, device }) {
  return { regs: `${kernel.regs ?? ""}`, smem: `${kernel.static_smem}`,
           barriers: `${kernel.barriers || ""}`, sms: `${device.sm_count ?? ""}` };
}
