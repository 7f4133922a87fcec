// A small virtual grid. Each option is one way in which real ones differ.
function virtualGrid({
  rows = 120, columns = 2, indexed = false, recycled = false, someColumns = false, pinned = false, flowing = false,
  text = (row, column) => `${row}-${column}`, total = rows, lag = 0, stopAt = Infinity, fetches = null, blank = "Loading…",
  height = 200, rowHeight = 20, inPage = false, changesAfter = null,
}) {
  const make = (parent, role, css) => {
    const el = parent.appendChild(document.createElement("div"));
    if (role) el.role = role;
    el.style.cssText = css;
    return el;
  };
  const width = columns * 100;
  const grid = make(document.body, "grid", "width:400px");
  if (indexed) Object.assign(grid, { ariaRowCount: total + 1, ariaColCount: columns });
  const top = make(grid, "rowgroup", "overflow:hidden");
  const head = make(top, "row", `position:relative;height:20px;width:${width}px`);
  const box = (window.box = make(grid, "", inPage ? "" : `overflow:auto;height:${height}px`));
  const body = make(box, "rowgroup", `position:relative;box-sizing:border-box;width:${width}px`);
  const [pages, pool] = [new Map(), []];

  const fill = (row, index, role, words) => {
    row.replaceChildren();
    if (indexed) row.ariaRowIndex = index;
    for (let column = 0; column < columns; column++) {
      const [left, stays] = [column * 100, pinned && !column];
      if (someColumns && !stays && (left + 100 <= box.scrollLeft || left >= box.scrollLeft + 400)) continue;
      const cell = make(row, role, `width:100px;position:${stays ? "sticky" : "absolute"};top:0;left:${left}px`);
      if (indexed) cell.ariaColIndex = column + 1;
      cell.textContent = words(column);
    }
  };
  const has = (row) => {
    const page = Math.floor(row / 40);
    if (fetches && page && !pages.has(page)) {
      pages.set(page, false);
      fetch(`${fetches}?${page}`).then((reply) => reply.ok && pages.set(page, true) && draw());
    }
    return !fetches || !page || pages.get(page);
  };
  function draw() {
    const offset = inPage ? Math.max(0, -box.getBoundingClientRect().top) : box.scrollTop;
    if (changesAfter && offset > changesAfter) text = (row, column) => `other ${row}-${column}`;
    const first = Math.floor(offset / rowHeight);
    const end = Math.min(rows, stopAt, Math.ceil((offset + (inPage ? innerHeight : height)) / rowHeight));
    body.style.height = `${rows * rowHeight}px`;
    if (flowing) body.style.paddingTop = `${first * rowHeight}px`;
    fill(head, 1, "columnheader", (column) => `c${column}`);
    top.scrollLeft = box.scrollLeft;
    if (!recycled) body.replaceChildren();
    for (const spare of pool) spare.style.visibility = "hidden";
    for (let n = first; n < end; n++) {
      const row = recycled ? (pool[n % 16] ??= make(body, "row", "")) : make(body, "row", "");
      const place = flowing ? "position:relative" : `position:absolute;transform:translateY(${n * rowHeight}px)`;
      row.style.cssText = `height:${rowHeight}px;width:100%;${place}`;
      fill(row, n + 2, "gridcell", (column) => (has(n) ? text(n, column) : blank));
    }
  }
  (inPage ? window : box).addEventListener("scroll", lag ? () => setTimeout(draw, lag) : draw);
  draw();
}
