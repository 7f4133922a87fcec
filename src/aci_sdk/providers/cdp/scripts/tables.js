// The page's tables, as rows of texts.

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

Object.assign(methods, { tables });
