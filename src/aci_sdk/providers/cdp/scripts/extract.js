// Taking data out of the page: its tables, its markup and its files.

const TABLES = words("table grid treegrid");
const TABLE_CELLS = words("cell gridcell columnheader rowheader");

/** The drawn descendants that pass `test`. It does not look inside one that `stop` names. */
function descendants(el, test, stop = test, found = []) {
  for (const child of childrenOf(el)) {
    if (!(child instanceof Element) || getComputedStyle(child).display === "none") continue;
    if (test(child)) found.push(child);
    if (!stop(child)) descendants(child, test, stop, found);
  }
  return found;
}

function cellText(cell) {
  const text = squash(textOf(cell));
  const [field] = cell.firstElementChild ? queryAll(cell, "input:not([type=hidden]), select, textarea") : [];
  if (!field) return text || iconText(cell);
  if (text && field.localName !== "select") return text;
  return isToggle(field) ? String(field.checked) : (valueOf(field) ?? "");
}

/** A table as a grid of texts. A cell that spans several places is in each of them. */
function tableGrid(table) {
  const isTable = (el) => TABLES.has(roleOf(el));
  const isRow = (el) => roleOf(el) === "row";
  const rows = descendants(table, isRow, (el) => isRow(el) || isTable(el));
  const grid = rows.map(() => []);
  let headers = 0;
  rows.forEach((row, y) => {
    const cells = descendants(row, (el) => TABLE_CELLS.has(roleOf(el)));
    const isHeader = (cell) => tagOf(cell) === "th" || roleOf(cell) === "columnheader" || !cell.textContent.trim();
    const heads = row.parentElement?.localName === "thead" || (cells.length && cells.every(isHeader));
    if (heads && headers === y) headers++;
    let x = 0;
    for (const cell of cells) {
      while (grid[y][x] !== undefined) x++;
      const text = cellText(cell);
      const width = cell.colSpan ?? (+attr(cell, "aria-colspan") || 1);
      const height = cell.rowSpan === 0 ? rows.length : (cell.rowSpan ?? (+attr(cell, "aria-rowspan") || 1));
      for (const line of grid.slice(y, y + height)) for (let i = 0; i < Math.min(width, 1000); i++) line[x + i] = text;
      x += width;
    }
  });
  return { name: nameOf(table, "table"), headers, rows: grid.map((line) => Array.from(line, (text) => text ?? "")) };
}

/** How the element's language writes numbers: its group and decimal marks. */
function numberMarks(el) {
  const language = attr(closest(el, (node) => has(node, "lang")) ?? el, "lang")?.replace("_", "-");
  const locale = /^[a-z]{2,3}(-[a-z]{2})?$/i.test(language ?? "") ? language : "en";
  const parts = new Intl.NumberFormat(locale).formatToParts(12345.6);
  return ["group", "decimal"].map((type) => squash(parts.find((part) => part.type === type)?.value) || " ");
}

function tables() {
  const found = descendants(document.documentElement, (el) => TABLES.has(roleOf(el)), () => false);
  return found.filter((table) => isDrawn(table, { visibilityProperty: true }))
    .map((table) => ({ ...tableGrid(table), marks: numberMarks(table) }))
    .filter((table) => table.rows.length);
}

const KEPT_ATTRIBUTES =
  /^(id|class|name|type|href|src|alt|title|role|for|placeholder|action|method|aria-.*|data-test.*)$/;

/** The drawn elements as `[tag, attributes, id, children]`, with no scripts, styles or secrets. */
function markup(el, wholePage) {
  const tag = tagOf(el);
  const style = getComputedStyle(el);
  if (UNREAD.has(tag) || style.display === "none") return null;
  const rect = rectOf(el);
  const shown = style.visibility === "visible" && (wholePage || touches(rect, viewport()));
  const part = (child) =>
    child instanceof Element
      ? markup(child, wholePage || tag === "select")
      : shown && child instanceof Text && squash(child.data);
  const children = (tag === "svg" || tag === "textarea" ? [] : childrenOf(el)).map(part).filter(Boolean);
  if (!shown && !children.length) return null;
  const names = Element.prototype.getAttributeNames.call(el).filter((name) => KEPT_ATTRIBUTES.test(name));
  const attributes = Object.fromEntries(names.map((name) => [name, cut(attr(el, name), 200)]));
  if (isField(el)) attributes.value = valueOf(el);
  if (el.checked === true || el.selected === true) attributes[el.checked ? "checked" : "selected"] = "";
  return [tag, attributes, ids.get(el) ?? null, children];
}

function fileInput(id) {
  const el = byId(id);
  const takesFiles = el instanceof HTMLInputElement && el.type === "file";
  return takesFiles ? { multiple: el.multiple, disabled: isDisabled(el) } : null;
}

function saveAs(url) {
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
}

// A link with a `download` attribute makes no request that the tab reports.
window.navigation?.addEventListener("navigate", (event) => {
  if (event.downloadRequest !== null) globalThis.aciDownloadRequested?.("");
});

/** Whether only an outline can find all of the page, since it has frames or may have closed shadow roots. */
const hidesContent = () =>
  window.length > 0 || [...document.querySelectorAll("*")].some((el) => tagOf(el).includes("-"));

Object.assign(methods, {
  tables, hidesContent, fileInput, saveAs,
  markup: (wholePage) => markup(document.documentElement, wholePage),
});
