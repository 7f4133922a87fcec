// Getting a field ready for text, and choosing how the text goes in.

const FORMATS = {
  date: "2027-01-31", time: "14:30", "datetime-local": "2027-01-31T14:30", month: "2027-01", week: "2027-W05",
  color: "#3366ff", range: "a number on one of its steps",
};

/** Characters at which an editor closes a pair or starts a new line. */
const OPENERS = /[\n([{<"'`*_~]/;

const isDateSegment = (el) => !isField(el) && attr(el, "role") === "spinbutton";

function typingKind(el) {
  if (el instanceof HTMLInputElement) return "field";
  if (isDateSegment(el)) return "segments";
  if (isPlainTextArea(el)) return "field";
  // A terminal empties the unseen field that takes its keys.
  return isCodeEditor(el) ? "code" : isField(el) ? "unseen" : "rich";
}

/** The ways to put the text in, in the order to try them. See `_deliver` in filling.py. */
function typingWays(el, kind, text, atOnce) {
  const isLines = text.includes("\n");
  if (kind === "segments") return ["slow keys"];
  if (kind === "unseen") return [isLines ? "paste" : "keys"];
  if (kind === "code") return ["paste", "insert"];
  if (kind === "rich") {
    // Input rules look at how a text ends, and some editors take an inserted line break for Enter.
    const isRisky = isLines || /[^\p{L}\p{N}.,?!]$/u.test(text);
    const pastes = matches(el, PREFERS_MARKUP) ? ["paste markup", "paste"] : ["paste", "paste markup"];
    return isRisky ? [...pastes, "insert"] : ["insert", ...pastes];
  }
  if (atOnce) return ["insert", "paste"];
  if (el instanceof HTMLTextAreaElement) return OPENERS.test(text) ? ["insert", "paste"] : ["keys", "insert"];
  return text.length > 100 ? ["keys", "insert"] : ["keys", "slow keys", "insert"];
}

/** The row of boxes that starts at `el`, with each one's share of the text, if a code may be split over it. */
function codeBoxes(el, text) {
  const characters = [...text];
  const { width, top, height } = rectOf(el);
  const isNarrow = width <= Math.max(80, height * 2) || el.size === 1;
  const overflows = el.maxLength > 0 && el.maxLength < characters.length;
  if (!(el instanceof HTMLInputElement) || characters.length < 2 || !(overflows || isNarrow)) return null;
  const inputsIn = (node) => [...queryAll(node, "input")].filter((input) => isField(input) && isDrawn(input));
  const following = (node) => inputsIn(node).slice(inputsIn(node).indexOf(el));
  const size = (box) => (overflows ? box.maxLength : 1);
  const fits = (box) => (el.maxLength === 1 ? box.maxLength === 1 : size(box) > 0 && Math.abs(rectOf(box).top - top) < 5);
  const room = (node) => following(node).filter(fits).reduce((sum, box) => sum + size(box), 0);
  const row = closest(el, (node) => inputsIn(node).includes(el) && room(node) >= characters.length);
  const boxes = [];
  for (const box of row ? following(row) : []) {
    if (!characters.length) break;
    if (!fits(box) || size(box) > characters.length) return null;
    boxes.push([idOf(box), characters.splice(0, size(box)).join("")]);
  }
  return row && { kind: "boxes", boxes, certain: overflows };
}

/** Where to press a combobox whose list is shut, since some open for nothing else. */
async function pointToOpen(el) {
  const box = closest(el, (node) => attr(node, "role") === "combobox") ?? (has(el, "aria-autocomplete") && el);
  if (!box || !(el instanceof HTMLInputElement) || attr(box, "aria-expanded") === "true") return null;
  if (focused() === el && [...rootOf(el).querySelectorAll("[role=option]")].some((option) => isDrawn(option))) return null;
  await reach(el);
  const isInert = (hit) => hit === el || (!!hit && adorns(hit, el) && !isControl(controlAround(hit)));
  return spotsOn(el).find((spot) => isInert(elementAt(...spot))) ?? null;
}

/**
 * Get a field ready for `text`, which replaces its own or goes in at the caret, and say what is left to do. With
 * `direct`, the field itself takes the text: no list is opened first, and no code is split.
 */
async function beginTyping(id, text, { replace, atOnce, direct }) {
  const el = keyTakerFor(byId(id));
  if (el instanceof HTMLSelectElement) throw new Refusal("it is a list. Use select() to choose an option");
  if (!isEditable(el) && !isDateSegment(el)) throw new Refusal("it is not a text field");
  if (el.readOnly === true) throw new Refusal("it is read-only. If it opens a picker, click it and use that");
  const point = !direct && replace && text && (await pointToOpen(el));
  if (point) return { kind: "shut", point };
  const boxes = !direct && codeBoxes(el, text);
  if (boxes) return boxes;
  const picked = el instanceof HTMLInputElement && PICKED_INPUTS.has(el.type);
  if (replace) await takeFocus(el, text);
  // Typed key by key, 2027-01-31 would be read in the order of the browser's locale.
  if (picked && (replace || /^\d{4}-/.test(text))) return { kind: "picker" };
  // Keys may fill only a part of a date, which then has no value to check.
  const kind = picked ? "unseen" : typingKind(el);
  watchTyping(el, kind, text, replace, atOnce);
  if (replace && kind === "field") el.select();
  return { kind, serial: typings, ways: typingWays(el, kind, text, atOnce) };
}

async function takeFocus(el, text) {
  if (el.maxLength >= 0 && text.length > el.maxLength) throw new Refusal(`it takes at most ${el.maxLength} characters`);
  if (el.type === "number" && !Number.isFinite(+text)) throw new Refusal("it takes only a number");
  // Such a field shows any number while it has the focus, and keeps the nearest one that it allows.
  const [least, most] = ["min", "max"].map((end) => parseFloat(attr(el, "aria-value" + end)));
  if (isField(el) && text && +text < least) throw new Refusal(`it takes no number below ${least}`);
  if (isField(el) && text && +text > most) throw new Refusal(`it takes no number above ${most}`);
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
  el.value = text;
  const given = el.value;
  verdict = () => {
    if (!el.isConnected || el.value === given) return null;
    throw new Refusal(el.value === before ? "the page did not accept the text" : `the page changed it to ${el.value}`);
  };
  if (holds(el, text)) return announce(el);
  el.value = before;
  const limits = el.min || el.max ? `, from ${el.min || "any"} to ${el.max || "any"}` : "";
  throw new Refusal(`it takes ${el.type === "range" ? "" : "a value like "}${FORMATS[el.type]}${limits}`);
}

const CELL_SELECTOR = "td, [role=gridcell], [role=cell]";

/** What stands in for a field: a "cell" or a "list" that may open one, a date's first segment by its id, or null. */
function fieldBehind(id) {
  const el = byId(id);
  if (matches(el, `${CELL_SELECTOR}, [role=grid], [role=treegrid], canvas:has([role=grid])`)) return "cell";
  const segment = [el, ...queryAll(el, "[role=spinbutton]")].find(isDateSegment);
  if (segment && matches(el, "[role=group], [role=spinbutton]")) return idOf(segment);
  if (attr(el, "role") === "combobox") return "list";
  return !roleOf(el) && !isPageBox(el) ? "box" : null;
}

/** Wait for a field to get the focus, and return its id and tag. */
async function openedField(milliseconds) {
  const end = performance.now() + milliseconds;
  const isOpen = (el) => !!el && isEditable(el) && el.readOnly !== true;
  while (!isOpen(focused()) && isLive() && performance.now() < end) await sleep(10);
  if (!isOpen(focused())) return null;
  // An editor may place its caret, or take the key that opened it, a moment after it has the focus.
  await nextFrame().then(nextTask);
  const el = focused();
  return isOpen(el) ? { id: idOf(el), tag: tagOf(el), length: typedContent({ el }).length } : null;
}

/** A cell that a canvas draws has no place of its own to press, but its grid follows the focus. */
function focusDrawnCell(id) {
  const el = byId(id);
  const isInCanvas = !!closest(parentOf(el), (node) => node instanceof HTMLCanvasElement);
  if (isInCanvas) el.focus();
  return isInCanvas;
}

/** Refuse unless the boxes hold their shares, or the page has taken them all. */
function checkBoxes(boxes) {
  const values = boxes.map(([id]) => byId(id).value);
  const isKept = (value, index) => value.toLowerCase() === boxes[index][1].toLowerCase() || /^[•●*]+$/.test(value);
  if (values.some(Boolean) && !values.every(isKept)) throw new Refusal("its boxes did not keep the code");
}

Object.assign(methods, {
  beginTyping, setValue, fieldBehind, openedField, focusDrawnCell, checkBoxes,
  hasFocus: (id) => focused() === byId(id),
  catchUp: () => nextFrame().then(nextTask),
  cellText: (id) => (matches(byId(id), CELL_SELECTOR) && !closest(byId(id), (node) => tagOf(node) === "canvas")
    ? squash(textOf(byId(id))) : null),
  isReformatted,
});
