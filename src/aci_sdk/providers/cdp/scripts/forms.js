// Filling in fields, and checking that it took.

const FORMATS = {
  date: "2027-01-31", time: "14:30", "datetime-local": "2027-01-31T14:30", month: "2027-01", week: "2027-W05",
  color: "#3366ff", range: "a number on one of its steps",
};

function announce(el) {
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
}

/** A field must be as reachable for us as for a person: on the page, enabled, and not under a dialog. */
async function reach(el) {
  if (isDisabled(el)) throw new Refusal("it is disabled");
  const near = (hit) => !!hit && (operates(hit, el) || encloses(parentOf(el), hit) && !/fixed|sticky/.test(getComputedStyle(hit).position) && !closest(hit, (n) => !encloses(n, el) && getComputedStyle(n).position === "fixed"));
  // Code editors take their keys through a field of one pixel.
  if (hasArea(rectOf(surfaceOf(el))) || !isDrawn(el)) await pointOn(el, near);
}

const contentOf = (el) => (isField(el) ? el.value : textOf(el));
let typing = null;

/** Get a field ready for `text` to replace its own. Returns what is left to do. */
async function beginTyping(id, text) {
  const el = byId(id);
  if (el instanceof HTMLSelectElement) throw new Refusal("it is a list. Use select() to choose an option");
  if (!isEditable(el)) throw new Refusal("it is not a text field");
  if (el.readOnly === true) throw new Refusal("it is read-only. If it opens a picker, click it and use that");
  const line = text.replace(/[\r\n]+$/, "");
  if (el.maxLength >= 0 && line.length > el.maxLength) throw new Refusal(`it takes at most ${el.maxLength} characters`);
  if (el.type === "number" && !Number.isFinite(+line)) throw new Refusal("it takes only a number");
  await reach(el);
  el.focus({ preventScroll: true });
  if (!encloses(el, focused()) && !encloses(focused(), el)) throw new Refusal("it does not take the focus");
  if (el instanceof HTMLInputElement && PICKED_INPUTS.has(el.type)) {
    const before = el.value;
    el.value = line;
    const taken = el.type === "range" ? +el.value === +line : el.type === "color" ? el.value === line.toLowerCase() : !!el.value === !!line;
    if (!taken || el.validity.rangeOverflow || el.validity.rangeUnderflow) {
      el.value = before;
      const limits = el.min || el.max ? `, from ${el.min || "any"} to ${el.max || "any"}` : "";
      throw new Refusal(`it takes ${el.type === "range" ? "" : "a value like "}${FORMATS[el.type]}${limits}`);
    }
    announce(el);
    return "nothing";
  }
  typing = { el, before: contentOf(el), mutations: mutationCount() };
  if (!(el instanceof HTMLInputElement)) return "select";
  el.select();
  return "type";
}

/** Compare the field with what was typed. Returns a note where the page changed the text. */
function endTyping(text) {
  const { el, before, mutations } = typing;
  typing = null;
  const after = contentOf(el);
  if (!el.isConnected || squash(after) === squash(text)) return null;
  if (after === before && mutationCount() === mutations) throw new Refusal("the page did not accept the text");
  return isSecret(el) ? "The page changed the text." : `The field now holds ${JSON.stringify(cut(after, 200))}.`;
}

function findOption(select, wanted) {
  const options = [...select.options];
  const folded = squash(wanted).toLowerCase();
  const option =
    options.find((o) => squash(o.label) === squash(wanted)) ??
    options.find((o) => o.value === wanted) ??
    options.find((o) => squash(o.label).toLowerCase() === folded);
  if (!option) throw new Refusal(`it has no option ${JSON.stringify(wanted)}. It has ${JSON.stringify(optionLabels(select, 50))}`);
  if (matches(option, ":disabled")) throw new Refusal(`its option ${JSON.stringify(wanted)} is disabled`);
  return option;
}

async function choose(id, wanted) {
  const select = byId(id);
  if (wanted.length !== 1 && !select.multiple) throw new Refusal("it takes exactly one option");
  const chosen = wanted.map((name) => findOption(select, name));
  if (isDisabled(select)) throw new Refusal("it is disabled");
  await reach(select);
  select.focus({ preventScroll: true });
  if (select.multiple) for (const option of select.options) option.selected = chosen.includes(option);
  else chosen[0].selected = true;
  announce(select);
}

/** A native list's popup is in no screenshot and takes no clicks, so we name its options and leave it shut. */
function offerOptions(id) {
  const select = byId(id);
  select.focus({ preventScroll: true });
  return optionLabels(select, 250);
}

function read(id) {
  const el = id ? byId(id) : document.body;
  if (!el) return "";
  const holdsValue = isField(el) || el instanceof HTMLSelectElement;
  return (holdsValue ? valueOf(el) : drawnText(el).replace(/[ \t]+\n/g, "\n").replace(/\n{3,}/g, "\n\n").trim() || nameOf(el, roleOf(el))) ?? "";
}

/** `innerText`, which stops at shadow roots, carried on through them. */
function drawnText(el) {
  if (UNREAD.has(tagOf(el)) || getComputedStyle(el).display === "none") return "";
  const composed = (node) => shadowOf(node) || node instanceof HTMLSlotElement;
  if (!composed(el) && ![...queryAll(el, "*")].some(composed)) return textOf(el);
  return childrenOf(el).map((child) => {
    if (!(child instanceof Element)) return child instanceof Text ? child.data.replace(/\s+/g, " ") : "";
    return /^(inline|contents)/.test(getComputedStyle(child).display) ? drawnText(child) : `\n${drawnText(child)}\n`;
  }).join("").replace(/\n\s*\n/g, "\n");
}
