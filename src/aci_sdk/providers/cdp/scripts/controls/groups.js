// What kind of control `select` was given, and the members of a group of radios, checkboxes or buttons.

const SWITCHED_ROLES = words("checkbox radio switch menuitemcheckbox menuitemradio");
const isRadio = (el) => /radio$/.test(roleOf(el));
const ON_CLASS = /(?:^|[-_])(?:active|selected|checked|current)$/;
const STATE_NAMES = ["checked", "pressed", "selected", "current"];

function isOn(el) {
  if (isToggle(el)) return isChecked(el);
  const state = STATE_NAMES.map((name) => ariaOf(el, name)).find((value) => value !== null);
  if (state !== undefined) return state !== "false" && state !== "mixed";
  return classesOf(el).some((name) => ON_CLASS.test(name)) || /^(on|active|checked)$/.test(attr(el, "data-state"));
}

const isUsable = (el) => !isMirror(el) && isDrawn(surfaceOf(el));
const isSwitched = (el) => SWITCHED_ROLES.has(roleOf(el)) && isUsable(el);
const isSegment = (el) => /^(button|tab)$/.test(roleOf(el)) && isDrawn(el) && !opensList(el);

function radiosBeside(el) {
  const named = isToggle(el) && el.name;
  const isMate = (other) => other.name === el.name && other.form === el.form;
  const mates = named ? [...rootOf(el).querySelectorAll("input[type=radio]")].filter(isMate).filter(isUsable) : [];
  if (mates.length > 1) return mates;
  const radiosIn = (box) => findAll(box, (node) => isRadio(node) && isUsable(node));
  const box = ancestorsOf(el, 10).find((up) => /^(radio)?group$/.test(roleOf(up)) || radiosIn(up).length > 1);
  return box ? radiosIn(box) : [el];
}

/** The choices of the group that `el` is, or is one of. Buttons count only where one of them can be on. */
function membersOf(el) {
  if (isRadio(el)) return radiosBeside(el);
  const role = roleOf(el);
  const among = (test) => ancestorsOf(el, 4).map((up) => findAll(up, test)).find((found) => found.length > 1) ?? [];
  if (SWITCHED_ROLES.has(role)) return among(isSwitched);
  const switched = findAll(el, isSwitched);
  if (switched.length) return switched;
  let members = isSegment(el) ? among(isSegment) : findAll(el, isSegment);
  if (!members.length && !isControl(el)) members = [el, parentOf(el)].filter(isUniformList).flatMap(elementsIn);
  const hasState = (member) => isOn(member) || STATE_NAMES.some((name) => ariaOf(member, name) !== null);
  const toggles = members.length && /toggle|segment/i.test(attr(parentOf(members[0]), "class"));
  return members.every((member) => isDrawn(member)) && (members.some(hasState) || toggles) ? members : [];
}

const labelOfMember = (el) => nameOf(el, roleOf(el) || "clickable");

/** For the gate: the label that each value would choose, where the two differ. */
function labelsByValue(el) {
  const grouped = !(el instanceof HTMLSelectElement) && (isRadio(el) || /^(radio)?group$/.test(roleOf(el)));
  const choices = el instanceof HTMLSelectElement ? [...el.options] : grouped ? membersOf(el).filter(isToggle) : [];
  return choices.map((choice) => [choice.value, grouped ? labelOfMember(choice) : squash(choice.label)]);
}

const completes = (el) => /list|both/.test(attr(el, "aria-autocomplete"));
const opensList = (el) =>
  roleOf(el) === "combobox" || /^(true|menu|listbox|tree)$/.test(ariaOf(el, "haspopup")) || completes(el);

/** Whether a box with no such role shows signs of being a list, so that it is safe to click it and see. */
function looksLikeList(el) {
  const near = [el, ...ancestorsOf(el, 2)].filter((node) => rectOf(node).height < 400);
  const named = (node) => /select(?!ed)|drop-?down|combo|picker/i.test(`${tagOf(node)} ${attr(node, "class")}`);
  const holdsItems = (node) => isUniformList(node) || (!isControl(el) && elementsIn(node).length > 1);
  const isShutList = (node) => !isSeen(node) && [node, ...elementsIn(node)].some(holdsItems);
  const beside = [...elementsIn(el), own(el, "nextElementSibling")].filter(Boolean);
  if (isSubmit(el) && formOf(el) && !has(el, "aria-expanded")) return false;
  return has(el, "aria-expanded") || /[▼▾⌄]/.test(plainTextOf(el)) || near.some(named) ||
    beside.some(isShutList) || beside.some((node) => floatsOver(node) && isUniformList(node));
}

/** The kind of control that `select` should treat the element as, and the element that is that control. */
function controlKind(el, valueIsTruth) {
  const role = roleOf(el);
  const as = (kind, control = el) => ({ kind, id: idOf(control) });
  if (el instanceof HTMLSelectElement) return as("native");
  if (role === "slider") return as("slider");
  if (isRadio(el)) return as("radio");
  if (SWITCHED_ROLES.has(role) || (valueIsTruth && ariaOf(el, "pressed") !== null)) return as("toggle");
  const hasCalendar = isField(el) && !el.readOnly && /dialog|grid/.test(attr(el, "aria-haspopup")) && !completes(el);
  if (el.list || isSecret(el) || hasCalendar) return as("field");
  if (opensList(el) || role === "listbox" || role === "menu" || isListOverHiddenInput(el)) return as("list");
  const isList = (up) => roleOf(up) === (role === "option" ? "listbox" : "combobox") || isListButton(up, roleOf(up));
  const list = ancestorsOf(el, isField(el) ? 8 : 4).find(isList);
  if (list) return as("list", list);
  if (isEditable(el)) return as(el.readOnly === true && el.type === "text" ? "list" : "field");
  const fields = findAll(el, (node) => FIELD_ROLES.has(roleOf(node)) && isUsable(node));
  const isOne = fields.length === 1 || (fields.length && fields.every((field) => roleOf(field) === "slider"));
  if (isOne && !isPageBox(el)) return controlKind(fields[0], valueIsTruth);
  if (!isPageBox(el) && membersOf(el).length) return as("group");
  if (!isPageBox(el) && looksLikeList(el)) return as("list");
  throw new Refusal("it is not a form control. If it opens a list, click it and then click the option");
}

function readGroup(id) {
  const el = byId(id);
  return membersOf(el).map((member) => ({
    id: idOf(member),
    labels: [labelOfMember(member)],
    parts: linesIn(surfaceOf(member)).slice(0, 1).map((line) => line.text),
    value: isToggle(member) ? attr(member, "value") : null,
    role: roleOf(member),
    on: isOn(member),
    disabled: isDisabled(member),
    exclusive: isRadio(member) || roleOf(member) === "tab",
  }));
}

Object.assign(methods, {
  readGroup,
  controlKind: (id, valueIsTruth) => controlKind(byId(id), valueIsTruth),
  isOn: (id) => (byId(id).indeterminate === true || ariaOf(byId(id), "checked") === "mixed" ? null : isOn(byId(id))),
});
