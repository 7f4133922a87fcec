// Filling in fields, and checking that it took.

const FORMATS = {
  date: "2027-01-31", time: "14:30", "datetime-local": "2027-01-31T14:30", month: "2027-01", week: "2027-W05",
  color: "#3366ff", range: "a number on one of its steps",
};

function announce(el) {
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Whether `hit` is part of how the field is drawn, as a floating label is, and no banner. */
function adorns(hit, el) {
  const layer = closest(hit, (node) => parentOf(node) === parentOf(el));
  if (!layer || closest(hit, (node) => !encloses(node, el) && floats(node))) return false;
  const tallest = rectOf(el).height + 60;
  return !!el.editContext || (rectOf(layer).height <= tallest && rectOf(hit).height <= tallest);
}

/** A field must be as reachable for us as for a person. Returns a point on it, if it shows. */
async function reach(el) {
  if (isDisabled(el)) throw new Refusal("it is disabled");
  // Code editors take their keys through a field of one pixel.
  if (isDrawn(el) && !hasArea(rectOf(surfaceOf(el)))) return null;
  return pointOn(el, (hit) => operates(hit, el) || adorns(hit, el));
}

/** Set by whatever fills in a field. Once the page has reacted, it refuses, or returns a note or null. */
let verdict = null;

/** `fetched` tells whether the page has made a request since, which is a reaction too. */
function verify(fetched) {
  const judge = verdict;
  verdict = null;
  return judge?.(fetched);
}

const contentOf = (el) => (isField(el) ? el.value : textOf(el));
const essence = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

function expectText(el, text, replace) {
  const [before, mutations] = [contentOf(el), mutationCount()];
  verdict = (fetched) => {
    // A terminal or a code editor empties the unseen field that takes its keys.
    if (!el.isConnected || !isDrawn(el, { opacityProperty: true }) || !hasArea(rectOf(el))) return null;
    if (editorAround(el)) return null;
    const after = contentOf(el);
    const added = after !== before && squash(after).includes(squash(text));
    if (squash(after) === squash(text) || (added && !replace)) return null;
    const reformatted = essence(text) && essence(after).includes(essence(text));
    const ignored = after === before && mutationCount() === mutations && !fetched;
    // Keys may fill only a part of a date, which then has no value yet.
    if (ignored && !reformatted && !el.validity?.badInput) throw new Refusal("the page did not accept the text");
    return isSecret(el) ? "The page changed the text." : `The field now holds ${JSON.stringify(cut(after, 200))}.`;
  };
}

/** The row of one-character boxes that starts at `el`, if it has room for a code of this length. */
function codeBoxes(el, length) {
  if (el.maxLength !== 1 || length < 2) return null;
  const row = closest(el, (node) => queryAll(node, "input[maxlength='1']").length > 1);
  const inputs = row ? [...queryAll(row, "input:not([type=hidden])")] : [];
  const boxes = inputs.slice(inputs.indexOf(el)).slice(0, length);
  return boxes.length === length && boxes.every((box) => box.maxLength === 1) ? boxes.map(idOf) : null;
}

/**
 * Get a field ready for `text`, which replaces its own or goes in at the caret. Returns what is left to do:
 * "type", "select" all and type, "set" the value, or the ids of the boxes that each take a character.
 */
async function beginTyping(id, text, replace) {
  const el = byId(id);
  if (el instanceof HTMLSelectElement) throw new Refusal("it is a list. Use select() to choose an option");
  if (!isEditable(el)) throw new Refusal("it is not a text field");
  if (el.readOnly === true) throw new Refusal("it is read-only. If it opens a picker, click it and use that");
  const boxes = codeBoxes(el, [...text].length);
  if (boxes) return boxes;
  const picked = el instanceof HTMLInputElement && PICKED_INPUTS.has(el.type);
  if (replace) await takeFocus(el, text);
  // Typed key by key, 2027-01-31 would be read in the order of the browser's locale.
  if (picked && (replace || /^\d{4}-/.test(text))) return "set";
  expectText(el, text, replace);
  if (!replace) return "type";
  if (!(el instanceof HTMLInputElement || isPlainTextArea(el))) return "select";
  el.select();
  return "type";
}

/** A code editor's own is tiny, transparent or covered, and holds only a part of the text. */
function isPlainTextArea(el) {
  if (!(el instanceof HTMLTextAreaElement) || !isDrawn(el, { opacityProperty: true })) return false;
  const { width, height } = rectOf(el);
  return width > 50 && height > 30 && spotsOn(el).some((spot) => elementAt(...spot) === el);
}

/** The code editor that takes its keys through this field, which it keeps alone in a box too small to see. */
function editorAround(el) {
  const holder = el instanceof HTMLTextAreaElement && attr(el, "tabindex") === "0" && parentOf(el);
  if (!holder || holder.childElementCount > 1 || rectOf(holder).width > 5 || rectOf(holder).height > 1) return null;
  const editor = parentOf(holder);
  return editor && hasArea(rectOf(editor)) && getComputedStyle(editor).fontFamily.includes("monospace") ? editor : null;
}

/** An editor in which Enter would indent the next line, or accept a completion. */
function isCodeEditor(el) {
  const { fontFamily, whiteSpaceCollapse } = getComputedStyle(el);
  const keepsSpaces = whiteSpaceCollapse === "preserve" || whiteSpaceCollapse === "break-spaces";
  return isField(el) ? !!editorAround(el) : keepsSpaces && fontFamily.includes("monospace");
}

async function takeFocus(el, text) {
  if (el.maxLength >= 0 && text.length > el.maxLength) throw new Refusal(`it takes at most ${el.maxLength} characters`);
  if (el.type === "number" && !Number.isFinite(+text)) throw new Refusal("it takes only a number");
  await reach(el);
  el.focus({ preventScroll: true });
  if (!encloses(el, focused()) && !encloses(focused(), el)) throw new Refusal("it does not take the focus");
}

function holds(el, text) {
  if (el.validity.rangeOverflow || el.validity.rangeUnderflow) return false;
  if (el.type === "range") return +el.value === +text;
  return el.type === "color" ? el.value === text.toLowerCase() : !!el.value === !!text;
}

/** For the inputs that have a picker in place of a caret. */
function setValue(id, text) {
  const el = byId(id);
  const before = el.value;
  expectText(el, text, true);
  el.value = text;
  if (holds(el, text)) return announce(el);
  el.value = before;
  const limits = el.min || el.max ? `, from ${el.min || "any"} to ${el.max || "any"}` : "";
  throw new Refusal(`it takes ${el.type === "range" ? "" : "a value like "}${FORMATS[el.type]}${limits}`);
}

/** What is `typed` may be only the start of an option, as in any list. */
function findOption(select, wanted, typed) {
  const options = [...select.options];
  const folded = (text) => squash(text).toLowerCase();
  const option =
    options.find((o) => squash(o.label) === squash(wanted)) ??
    options.find((o) => o.value === wanted) ??
    options.find((o) => folded(o.label) === folded(wanted)) ??
    options.find((o) => typed && folded(o.label).startsWith(folded(wanted)));
  const quoted = JSON.stringify(wanted);
  if (!option) throw new Refusal(`it has no option ${quoted}. It has ${JSON.stringify(optionLabels(select, 50))}`);
  if (matches(option, ":disabled")) throw new Refusal(`its option ${quoted} is disabled`);
  return option;
}

function expectChoice(select, chosen) {
  const selection = () => JSON.stringify([...select.selectedOptions].map((option) => squash(option.label)));
  const [before, mutations] = [selection(), mutationCount()];
  if (select.multiple) for (const option of select.options) option.selected = chosen.includes(option);
  else chosen[0].selected = true;
  const wanted = selection();
  verdict = (fetched) => {
    if (!select.isConnected || selection() === wanted) return null;
    const ignored = selection() === before && mutationCount() === mutations && !fetched;
    if (ignored) throw new Refusal(`the page put it back to ${before}`);
    return `The list now shows ${selection()}.`;
  };
}

async function choose(id, wanted, typed) {
  const select = byId(id);
  if (wanted.length !== 1 && !select.multiple) throw new Refusal("it takes exactly one option");
  const chosen = wanted.map((name) => findOption(select, name, typed));
  await reach(select);
  select.focus({ preventScroll: true });
  expectChoice(select, chosen);
  announce(select);
}

/** A native list's popup is in no screenshot and takes no clicks, so the page hears of a click that leaves it shut. */
function pressList(id) {
  const select = byId(id);
  expectPress(null);
  if (isDisabled(select)) throw new Refusal("it is disabled");
  select.focus({ preventScroll: true });
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    select.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true }));
  }
}

// The browser's own bubble about an invalid field is in no outline, and it means that the form was not sent.
let complaint = null;

function noteInvalid(event) {
  complaint ??= { event, field: event.target };
}

function awaitComplaint() {
  complaint = null;
  addEventListener("invalid", noteInvalid, true);
}

function takeComplaint() {
  const { event, field } = complaint ?? {};
  complaint = null;
  if (!field?.validationMessage || event.defaultPrevented || field !== focused()) return null;
  return `${label(field)} is not valid${isSecret(field) ? "." : `: ${cut(field.validationMessage, 200)}`}`;
}

function read(id) {
  const el = id ? byId(id) : document.body;
  if (!el) return "";
  if (editorAround(el)) return drawnText(editorAround(el)).trim();
  if (isField(el) || el instanceof HTMLSelectElement) return valueOf(el) ?? "";
  const text = drawnText(el).replace(/[ \t]+\n/g, "\n").replace(/\n{3,}/g, "\n\n").trim();
  return text || nameOf(el, roleOf(el)) || "";
}

/** What the icons say in a table's cell that has no words, such as a tick for "True". */
function iconText(cell) {
  const icons = queryAll(cell, "img[alt], svg, [aria-label], [title]");
  return icons.length && !squash(textOf(cell)) ? squash(contentText(cell, new Set(), false)) || titleIn(icons) : "";
}

const titleIn = (icons) =>
  squash([...icons].filter((icon) => isDrawn(icon)).map((icon) => attr(icon, "title")).join(" "));

/** `innerText`, which stops at shadow roots and skips a cell's icons, carried on through them. */
function drawnText(el) {
  if (UNREAD.has(tagOf(el)) || getComputedStyle(el).display === "none") return "";
  const icons = (node) => node instanceof HTMLTableCellElement && iconText(node);
  const isSkipped = (node) => shadowOf(node) || node instanceof HTMLSlotElement || icons(node);
  if (!isSkipped(el) && ![...queryAll(el, "*")].some(isSkipped)) return textOf(el);
  if (el instanceof HTMLTableRowElement) {
    const cells = [...el.cells].filter((cell) => isDrawn(cell));
    return cells.map((cell) => drawnText(cell).trim()).join("\t");
  }
  return icons(el) || childrenOf(el).map((child) => {
    if (!(child instanceof Element)) return child instanceof Text ? child.data.replace(/\s+/g, " ") : "";
    return /^(inline|contents)/.test(getComputedStyle(child).display) ? drawnText(child) : `\n${drawnText(child)}\n`;
  }).join("").replace(/\n\s*\n/g, "\n");
}
