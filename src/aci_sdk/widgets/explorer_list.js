// The explorer's list: one page of steps, each with a box to tick. `go` shows the step at a position.

function stepList(model, go) {
  const { total, size } = model.get("_page");
  let lastTicked = null;
  const tick = (start, stop, on) => post(model, { type: "tick", start, stop, on });
  const turnPage = (by) => go(model.get("_page").start + by * size);

  const all = labelled(
    set(h("input"), { type: "checkbox", onchange: () => tick(0, total, all.checked) }),
    "Select all steps",
  );
  const selected = h("span", "x-grow");
  const range = h("span", "time");
  const earlier = arrow("‹", "Previous page", () => turnPage(-1));
  const later = arrow("›", "Next page", () => turnPage(1));
  const rows = h("div", "x-rows");
  const pager = set(h("span", "line", range, earlier, later), { hidden: total <= size });
  const el = h("div", "x-list", h("div", "line x-list-head", all, selected, pager), rows);

  function drawRow(step, position) {
    const box = labelled(set(h("input"), { type: "checkbox" }), `Select step ${step.step}`);
    box.onclick = ({ shiftKey }) => {
      const from = shiftKey ? (lastTicked ?? position) : position;
      tick(Math.min(from, position), Math.max(from, position) + 1, box.checked);
      lastTicked = position;
    };
    const thumbnail = step.thumbnail
      ? set(h("img", "x-thumbnail"), { src: step.thumbnail, alt: "" })
      : h("span", "x-thumbnail");
    const labels = step.labels.length > 0 && h("span", "tag clip x-labelled", step.labels.join(", "));
    const title = h("span", "line", h("span", "time", step.step), h("b", "x-grow", step.kind), labels, outcome(step));
    const open = h("button", "x-open", thumbnail, h("span", "x-words", title, clip("x-faint", step.what)));
    const row = h("div", "x-row", box, set(open, { onclick: () => go(position) }));
    row.dataset.position = position;
    return row;
  }

  function drawPage() {
    const { start, rows: steps } = model.get("_page");
    const mixed = steps.some((step) => step.run_id !== steps[0].run_id);
    rows.replaceChildren();
    steps.forEach((step, n) => {
      const startsRun = mixed && step.run_id !== steps[n - 1]?.run_id;
      if (startsRun) rows.append(h("div", "line x-run", clip("x-grow", step.goal), step.run_id.slice(-4)));
      rows.append(drawRow(step, start + n));
    });
    range.textContent = `${count(start + 1)}–${count(start + steps.length)}`;
    earlier.disabled = start === 0;
    later.disabled = start + size >= total;
    drawTicks();
    markCurrent();
  }

  function drawTicks() {
    const { count: ticked, here } = model.get("_ticks");
    for (const row of rows.querySelectorAll(".aci-x-row")) {
      row.firstChild.checked = here.includes(Number(row.dataset.position));
    }
    set(all, { checked: ticked === total, indeterminate: ticked > 0 && ticked < total });
    selected.textContent = ticked ? `${count(ticked)} selected` : `${count(total)} step${total === 1 ? "" : "s"}`;
  }

  function markCurrent() {
    rows.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = rows.querySelector(`[data-position="${model.get("_shown").position}"]`);
    if (!row) return;
    row.setAttribute("aria-current", "step");
    // scrollIntoView would move the notebook too.
    const top = row.previousSibling?.matches(".aci-x-run") ? row.previousSibling.offsetTop : row.offsetTop;
    rows.scrollTop = Math.min(top, Math.max(rows.scrollTop, row.offsetTop + row.offsetHeight - rows.clientHeight));
  }

  return { el, drawPage, drawTicks, markCurrent };
}
