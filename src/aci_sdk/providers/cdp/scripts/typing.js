// Getting text into a field, and checking that it took.

const FORMATS = {
  date: "2027-01-31", time: "14:30", "datetime-local": "2027-01-31T14:30", month: "2027-01", week: "2027-W05",
  color: "#3366ff", range: "a number on one of its steps",
};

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

Object.assign(methods, { beginTyping, setValue, isCodeEditor: (id) => isCodeEditor(byId(id)) });
