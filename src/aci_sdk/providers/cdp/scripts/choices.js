// Choosing in a list, and checking that it took.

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

Object.assign(methods, {
  choose, pressList,
  options: (id) => optionLabels(byId(id), 250),
});
