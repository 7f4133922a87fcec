// The trajectory explorer. The kernel holds the frame, and sends one page of the list and one step at a time.

const KEY_MOVES = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

function named(el, label) {
  el.setAttribute("aria-label", label);
  return set(el, { title: label });
}

function render({ model, el }) {
  el.classList.add("aci-explorer-host");
  el.append(hideCopy(model.get("_copy_key")));
  const { total, size } = model.get("_page");
  if (!total) return void el.append(h("div", "root explorer", nothing("This frame has no steps.")));

  let wanted = model.get("_shown").position;
  let asked = null; // the position whose reply we wait for
  let lastTicked = null;
  let panel = Object.keys(PANELS)[0];

  function go(position) {
    scrubber.value = wanted = Math.max(0, Math.min(total - 1, position));
    place.textContent = `${count(wanted + 1)} of ${count(total)}`;
    back.disabled = wanted === 0;
    forward.disabled = wanted === total - 1;
    if (asked === null && wanted !== model.get("_shown").position) post(model, { type: "show", position: (asked = wanted) });
  }
  const tick = (start, stop, on) => post(model, { type: "tick", start, stop, on });
  const turnPage = (by) => go(model.get("_page").start + by * size);

  const heading = h("div", "bar x-heading");
  const all = named(set(h("input"), { type: "checkbox", onchange: () => tick(0, total, all.checked) }), "Select all steps");
  const selected = h("span", "x-grow");
  const range = h("span", "time");
  const earlier = named(button("‹", "quiet x-arrow", () => turnPage(-1)), "Previous page");
  const later = named(button("›", "quiet x-arrow", () => turnPage(1)), "Next page");
  const rows = h("div", "x-rows");
  const pager = set(h("span", "line", range, earlier, later), { hidden: total <= size });
  const list = h("div", "x-list", h("div", "line x-list-head", all, selected, pager), rows);

  const scrubber = named(set(h("input", "x-scrubber"), { type: "range", min: 0, max: total - 1 }), "Step");
  scrubber.oninput = () => go(Number(scrubber.value));
  const back = named(button("‹", "quiet x-arrow", () => go(wanted - 1)), "Previous step");
  const forward = named(button("›", "quiet x-arrow", () => go(wanted + 1)), "Next step");
  const place = h("span", "time x-place");
  place.style.minWidth = `${2 * count(total).length + 3}ch`;
  const screens = h("div", "x-screens");
  screens.onclick = ({ target }) => {
    const side = target.closest("button")?.parentElement.classList.contains("aci-x-before") ? "before" : "after";
    if (target.closest("button")) screens.dataset.large = screens.dataset.large ? "" : side;
  };
  const story = h("div", "x-story");
  const tabs = Object.keys(PANELS).map((name) => set(h("button", "x-tab"), { name, role: "tab", onclick: () => drawPanel(name) }));
  const content = set(h("div", "x-panel"), { role: "tabpanel", tabIndex: 0 });
  const [stepLabels, runLabels] = [labeller("step"), labeller("run")];
  const detail = h(
    "div",
    "x-detail",
    h("div", "line", back, forward, scrubber, place),
    screens,
    h("div", "x-account", story, set(h("div", "x-tabs", ...tabs), { role: "tablist" }), content),
    h("div", "x-labels", stepLabels.el, runLabels.el),
  );
  const root = set(h("div", "root explorer", heading, h("div", "x-body", list, detail)), { tabIndex: -1 });
  root.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the arrow keys
  root.onkeydown = (event) => {
    if (event.key in KEY_MOVES && !event.target.matches(".aci-field, .aci-x-scrubber, .aci-x-panel")) {
      event.preventDefault();
      root.focus({ preventScroll: true });
      go(wanted + KEY_MOVES[event.key]);
    }
  };

  function labeller(on) {
    function send(label, present) {
      const { run_id, step } = model.get("_shown").step;
      post(model, { type: "label", run_id, step: on === "step" ? step : null, label, on: present });
    }
    const field = set(h("input", "field"), { placeholder: `Label this ${on}…`, maxLength: 100 });
    field.setAttribute("aria-label", `Label this ${on}`);
    field.onkeydown = ({ key, isComposing }) => {
      if (key !== "Enter" || isComposing || !field.value.trim()) return;
      send(field.value, true);
      field.value = "";
    };
    const chips = h("span", "x-chips");
    const chip = ({ label, note }) => {
      const remove = named(set(h("button", "", "×"), { onclick: () => send(label, false) }), `Remove ${label}`);
      return set(h("span", "tag x-chip", h("span", "clip", label), remove), { title: note ?? "" });
    };
    function draw(step) {
      field.disabled = !step;
      chips.replaceChildren(...(step?.labels ?? []).filter((label) => label.on === on).map(chip));
    }
    return { el: h("div", "x-labeller", field, chips), draw };
  }

  function drawRow(step, position) {
    const box = named(set(h("input"), { type: "checkbox" }), `Select step ${step.step}`);
    box.onclick = ({ shiftKey }) => {
      const from = shiftKey ? (lastTicked ?? position) : position;
      tick(Math.min(from, position), Math.max(from, position) + 1, box.checked);
      lastTicked = position;
    };
    const thumbnail = step.thumbnail ? set(h("img", "x-thumbnail"), { src: step.thumbnail, alt: "" }) : h("span", "x-thumbnail");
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
    rows.replaceChildren(
      ...steps.flatMap((step, n) => [
        ...(mixed && step.run_id !== steps[n - 1]?.run_id ? [h("div", "line x-run", clip("x-grow", step.goal), step.run_id.slice(-4))] : []),
        drawRow(step, start + n),
      ]),
    );
    range.textContent = `${count(start + 1)}–${count(start + steps.length)}`;
    earlier.disabled = start === 0;
    later.disabled = start + size >= total;
    drawTicks();
    markCurrent();
  }

  function drawTicks() {
    const { count: ticked, here } = model.get("_ticks");
    for (const row of rows.querySelectorAll(".aci-x-row")) row.firstChild.checked = here.includes(Number(row.dataset.position));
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

  function drawPanel(chosen) {
    const { step } = model.get("_shown");
    panel = chosen;
    for (const tab of tabs) {
      const number = step && PANELS[tab.name].number?.(step);
      tab.replaceChildren(tab.name, number ? h("span", "time", " " + count(number)) : "");
      tab.setAttribute("aria-selected", tab.name === panel);
    }
    content.replaceChildren(...(step ? PANELS[panel].draw(step) : []));
    content.scrollTop = 0;
  }

  function drawStep() {
    const { step, error, problem } = model.get("_shown");
    const state = step && h("span", "tag " + step.state, step.state[0].toUpperCase() + step.state.slice(1).replace("_", " "));
    heading.replaceChildren(...(step ? [clip("x-goal", step.goal), h("span", "time", step.run_id), state] : ["Unknown run"]));
    screens.replaceChildren(
      ...(step
        ? [
            screen("Before", step.before, step.step === 1 ? "The run starts here" : "No screenshot", step.mark),
            screen("After", step.after, step.status === "denied" ? "Denied" : "No screenshot"),
          ]
        : []),
    );
    const risk = step?.action_class && step.action_class !== "reversible" && h("span", "tag " + step.action_class, step.action_class);
    const parts = [
      step && h("div", "line", h("b", "", step.kind), clip("x-grow x-what", step.what), risk, outcome(step)),
      step && h("div", "time", facts(step)),
      step?.reasoning && h("div", "x-quote", step.reasoning),
      ...[problem, error, step?.error].map((text) => text && h("div", "x-quote failed", text)),
    ];
    story.replaceChildren(...parts.filter(Boolean));
    stepLabels.draw(step);
    runLabels.draw(step);
    drawPanel(panel);
    markCurrent();
  }

  function replied() {
    const moved = asked !== null && wanted !== asked;
    asked = null;
    drawStep();
    go(moved ? wanted : model.get("_shown").position);
  }

  el.append(root);
  drawPage();
  replied();
  const listeners = Object.entries({ "change:_page": drawPage, "change:_ticks": drawTicks, "change:_shown": replied });
  for (const [event, listener] of listeners) model.on(event, listener);
  return () => listeners.forEach(([event, listener]) => model.off(event, listener));
}

export default { render };
