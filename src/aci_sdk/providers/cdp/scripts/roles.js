// Roles, states and values, as in the accessibility tree.

const CONTROLS = words(`button link checkbox radio switch textbox searchbox combobox listbox option slider
  spinbutton menuitem menuitemcheckbox menuitemradio tab treeitem gridcell`);
const NAMED_BY_CONTENT = words(`button link checkbox radio switch option menuitem menuitemcheckbox menuitemradio
  tab treeitem gridcell heading tooltip cell columnheader rowheader clickable`);
// Roles that earn a line in the outline though nobody clicks them.
const STRUCTURE = words(`heading img table grid treegrid row list listitem dialog alertdialog alert status
  navigation main banner contentinfo complementary search form region group radiogroup menu menubar tablist
  tabpanel tree toolbar article figure progressbar meter tooltip log iframe canvas video audio`);
const OTHER_ROLES = words(`cell columnheader rowheader rowgroup separator generic paragraph application document
  note presentation none scrollbar feed math timer marquee term definition`);

const BY_TAG = {
  __proto__: null,
  button: "button", summary: "button", textarea: "textbox", option: "option", table: "table", tr: "row",
  td: "cell", th: "columnheader", ul: "list", ol: "list", menu: "list", li: "listitem", dialog: "dialog",
  nav: "navigation", main: "main", aside: "complementary", search: "search", form: "form", fieldset: "group",
  article: "article", figure: "figure", progress: "progressbar", meter: "meter", output: "status", img: "img",
  h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
  iframe: "iframe", frame: "iframe", canvas: "canvas", video: "video", audio: "audio",
};
const BY_INPUT_TYPE = {
  __proto__: null,
  button: "button", submit: "button", reset: "button", image: "button", file: "button", checkbox: "checkbox",
  radio: "radio", range: "slider", number: "spinbutton", search: "searchbox",
};

const hasEditContext = (el) => !!own(el, "editContext");
const isEditingHost = (el) =>
  hasEditContext(el) || (el.isContentEditable === true && parentNodeOf(el)?.isContentEditable !== true);

const leadsSomewhere = (el) => has(el, "href") || has(el, "xlink:href") || hasClickHandler(el);

function nativeRole(el, tag) {
  if (el instanceof HTMLInputElement) {
    return el.list && el.type !== "range" ? "combobox" : (BY_INPUT_TYPE[el.type] ?? "textbox");
  }
  if (el instanceof HTMLSelectElement) return el.multiple || el.size > 1 ? "listbox" : "combobox";
  if (tag === "a" || tag === "area") return leadsSomewhere(el) ? "link" : "";
  if (isEditingHost(el)) return "textbox";
  if (tag === "section") return has(el, "aria-label") || has(el, "aria-labelledby") ? "region" : "";
  if (tag === "header" || tag === "footer") {
    return el.closest("article, aside, main, nav, section") ? "" : tag === "header" ? "banner" : "contentinfo";
  }
  if (tag === "svg") return has(el, "aria-label") || el.querySelector(":scope > title") ? "img" : "";
  return BY_TAG[tag] ?? "";
}

const DOC_LINKS = words("doc-backlink doc-biblioref doc-glossref doc-noteref");

function roleOf(el, tag = tagOf(el)) {
  const native = nativeRole(el, tag);
  for (const role of attr(el, "role")?.toLowerCase().split(/\s+/) ?? []) {
    // A control stays one, whatever decoration its author calls it.
    if (role === "none" || role === "presentation") return CONTROLS.has(native) || native === "iframe" ? native : "";
    if (DOC_LINKS.has(role)) return "link";
    if (role === "image") return "img";
    if (CONTROLS.has(role) || STRUCTURE.has(role) || OTHER_ROLES.has(role)) return role;
  }
  return native;
}

const TYPED_INPUTS = words("text search url tel email password number");
const PICKED_INPUTS = words("date time datetime-local month week color range");
const isField = (el) =>
  el instanceof HTMLTextAreaElement ||
  (el instanceof HTMLInputElement && (TYPED_INPUTS.has(el.type) || PICKED_INPUTS.has(el.type)));
const isEditable = (el) => isField(el) || el.isContentEditable === true || hasEditContext(el);
const isToggle = (el) => el instanceof HTMLInputElement && (el.type === "checkbox" || el.type === "radio");
const isDisabled = (el) => matches(el, ":disabled") || attr(el, "aria-disabled") === "true";
const isChecked = (el) => (isToggle(el) ? el.checked : attr(el, "aria-checked") === "true");

// A field stays secret after a "show password" button has changed its type.
const secretFields = new WeakSet();
const MASK = "••••••••";

function isSecret(el) {
  if (!(el instanceof HTMLInputElement)) return false;
  if (el.type === "password" || /-password\b/.test(el.autocomplete)) secretFields.add(el);
  return secretFields.has(el);
}

function valueOf(el, role) {
  if (isSecret(el)) return el.value && MASK;
  if (isField(el)) return el.value;
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map((option) => squash(option.label)).join(", ");
  if (el instanceof HTMLInputElement) return [...(el.files ?? [])].map((file) => file.name).join(", ") || undefined;
  if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement) return String(el.value);
  if (isEditingHost(el)) return textOf(el).replace(/\n$/, "");
  if (role === "combobox" || role === "textbox" || role === "searchbox") return squash(textOf(el));
  return attr(el, "aria-valuetext") ?? attr(el, "aria-valuenow") ?? undefined;
}

function statesOf(el, role) {
  const states = [];
  const aria = (name) => attr(el, "aria-" + name);
  if (role === "heading") return ["level=" + (parseInt(aria("level")) || /^h(\d)$/.exec(tagOf(el))?.[1] || 2)];
  if (isDisabled(el)) states.push("disabled");
  if (el.indeterminate === true || aria("checked") === "mixed") states.push("mixed");
  else if (isChecked(el)) states.push("checked");
  const expanded = tagOf(el) === "summary" ? String(parentNodeOf(el).open === true) : aria("expanded");
  if (expanded) states.push(expanded === "true" ? "expanded" : "collapsed");
  for (const name of ["pressed", "selected", "current", "invalid"]) {
    if (aria(name) && aria(name) !== "false") states.push(name);
  }
  if (el.required === true || aria("required") === "true") states.push("required");
  if (el.readOnly === true || aria("readonly") === "true") states.push("readonly");
  if (el instanceof HTMLInputElement) {
    if (PICKED_INPUTS.has(el.type) || el.type === "password" || el.type === "file") states.push("type=" + el.type);
    if (!states.includes("invalid") && matches(el, ":user-invalid")) states.push("invalid");
  }
  return states;
}
