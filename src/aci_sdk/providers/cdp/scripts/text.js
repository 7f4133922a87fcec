// The text that an element or a document shows.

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

Object.assign(methods, { read });
