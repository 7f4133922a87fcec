// The parts of the explorer that only draw a step.

const count = (n) => n.toLocaleString("en-US");
const span = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);
const set = Object.assign;
const clip = (className, text) => set(h("span", "clip " + className, text), { title: text ?? "" });
const nothing = (text) => h("div", "x-nothing", text);
const arrow = (sign, label, onclick) => labelled(button(sign, "quiet x-arrow", onclick), label);
const lines = (items, empty) => (items.length ? items : [nothing(empty)]);

function outcome(step) {
  const word = step.status === "committed" ? step.decision === "approved" && "approved" : step.status;
  return word ? h("span", "tag " + word, word.replace("_", " ")) : null;
}

function placed(className, [left, top, width, height]) {
  const el = h("span", className);
  const percent = (n) => (n === undefined ? "" : `${n * 100}%`);
  set(el.style, { left: percent(left), top: percent(top), width: percent(width), height: percent(height) });
  return el;
}

function screen(title, { picture, url }, missing, mark) {
  const stage = picture
    ? h(
        "button",
        "x-stage",
        set(h("img"), { src: picture, alt: `The screen ${title.toLowerCase()} this step` }),
        mark?.box && placed("x-box", mark.box),
        mark && placed("x-point", mark.point),
      )
    : h("div", "x-stage x-blank", missing);
  return h(
    "div",
    "x-screen x-" + title.toLowerCase(),
    h("div", "line", h("b", "", title), clip("x-faint", url)),
    stage,
  );
}

function facts(step) {
  const tokens = step.input_tokens ?? step.output_tokens;
  return [
    step.model_ms && `Model ${span(step.model_ms)}`,
    step.wait_ms && `Waiting ${span(step.wait_ms)}`,
    step.duration_ms && `Browser ${span(step.duration_ms)}`,
    tokens && `${count(step.input_tokens ?? 0)} tokens in, ${count(step.output_tokens ?? 0)} out`,
    step.cost_usd && `$${step.cost_usd.toFixed(4)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function log({ count: all, rows }, line, empty) {
  const rest = all - rows.length;
  return [...lines(rows.map(line), empty), ...(rest ? [nothing(`and ${count(rest)} more`)] : [])];
}

function request({ status_code: code, error, method, url, duration_ms }) {
  const status = h("span", "x-code" + (error || code >= 400 ? " x-bad" : ""), code ?? "failed");
  return h(
    "div",
    "line",
    status,
    h("span", "x-code", method),
    clip("x-grow", url),
    h("span", "time", error ?? span(duration_ms)),
  );
}

function message({ level, text }) {
  return h("div", "x-entry", h("span", "x-code" + (/error|exception/.test(level) ? " x-bad" : ""), level + " "), text);
}

/** Each tab's name, the number beside it, and what it holds. */
const PANELS = {
  "What changed": {
    draw: (step) =>
      lines(
        [
          ...step.notes.map((note) => h("div", "x-note", note)),
          ...step.changes.map(([how, line]) => h("div", "x-change x-" + how, line)),
        ],
        step.status === "committed"
          ? "Nothing in the page's outline changed."
          : "The page was not read after this step.",
      ),
  },
  "What it saw": {
    draw: (step) => [step.saw ? h("div", "x-entry", step.saw) : nothing("The run had not read the page yet.")],
  },
  Network: { number: (step) => step.network.count, draw: (step) => log(step.network, request, "No requests.") },
  Console: { number: (step) => step.console.count, draw: (step) => log(step.console, message, "No messages.") },
};
