// The live view. Every word from a page, an agent or a model goes in as text, never as markup.

const STATES = {
  running: "Running", approval_pending: "Needs approval", paused: "Paused", recovering: "Recovering",
  completed: "Completed", failed: "Failed", cancelled: "Stopped", closed: "Closed", live: "Live",
};
const OVER = new Set(["completed", "failed", "cancelled", "closed"]);
// A new question's buttons wake after this long, so that a double click can't answer two.
const WAKE_MS = 500;

function h(tag, className, ...children) {
  const el = document.createElement(tag);
  if (className) el.className = className.split(" ").map((name) => "aci-" + name).join(" ");
  el.append(...children.filter((child) => child !== null && child !== undefined && child !== false));
  return el;
}

function button(label, className, onclick) {
  return Object.assign(h("button", "button " + className, label), { type: "button", onclick });
}

function stepRow(step) {
  const input = JSON.parse(step.input);
  const detail = input.url ?? input.keys ?? input.direction ?? JSON.stringify(input.text ?? input.value);
  const outcome = step.status === "committed" ? (step.decision === "approved" ? "approved" : "") : step.status;
  const row = h("li", "step",
    h("span", "number", String(step.step)),
    h("span", "kind", step.kind),
    h("span", "what", [detail, step.target].filter(Boolean).join(" → ")),
    h("span", outcome && "tag " + outcome, outcome.replace("approval_pending", "waiting")),
    h("span", "time", step.duration_ms === null ? "" : Math.round(step.duration_ms) + " ms"));
  row.title = step.error ?? "";
  return row;
}

function approvalCard(question, send) {
  const reason = Object.assign(h("input", "reason"), { placeholder: "Reason (optional)", ariaLabel: "Reason" });
  const answer = (approved) => () => {
    buttons.forEach((b) => (b.disabled = true));
    send({ type: "answer", id: question.id, approved, reason: reason.value });
  };
  const buttons = [button("Deny", "deny", answer(false)), button("Approve", "approve", answer(true))];
  buttons.forEach((b) => (b.disabled = true));
  setTimeout(() => buttons.forEach((b) => (b.disabled = false)), WAKE_MS);
  const left = h("span", "time");
  const deadline = Date.now() + question.seconds * 1000;
  const card = h("div", "card " + question.action_class,
    h("div", "line", h("span", "tag " + question.action_class, question.action_class), h("strong", "", question.summary)),
    h("div", "line", h("span", "effect", question.side_effect), left),
    h("div", "line", reason, ...buttons));
  Object.assign(card, { role: "group", ariaLabel: "Approval needed" });
  card.tick = () => {
    const seconds = Math.max(0, Math.round((deadline - Date.now()) / 1000));
    left.textContent = `Denied in ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  };
  card.tick();
  return card;
}

function render({ model, el }) {
  const view = Math.random().toString(36).slice(2);
  const send = (message) => model.send({ ...message, view });
  const [state, goal, address] = [h("span", "state"), h("span", "goal"), h("div", "address")];
  const pause = button("Pause", "quiet", () => send({ type: "pause", paused: model.get("status").state !== "paused" }));
  const stop = button("Stop", "quiet", () => send({ type: "stop" }));
  const [canvas, outline] = [h("canvas", "screen"), h("div", "outline")];
  Object.assign(canvas, { width: 1280, height: 720, role: "img", ariaLabel: "The computer's screen" });
  const [notice, steps] = [h("div", "notice"), h("ol", "steps")];
  notice.ariaLive = state.ariaLive = "polite";
  const root = h("div", "live",
    h("div", "bar", state, goal, pause, stop),
    h("div", "body", h("div", "window", address, h("div", "stage", canvas, outline)), steps),
    notice);
  // Keep the notebook's shortcuts out of the reason field.
  root.dataset.lmSuppressShortcuts = "true";
  el.append(root);

  let [latest, shownId, card] = [0, null, null];
  const frozen = () => OVER.has(model.get("status").state) || !!model.get("status").question;

  async function draw(bytes) {
    if (!bytes?.byteLength) return;
    const mine = ++latest;
    const image = await createImageBitmap(new Blob([bytes]));
    if (mine === latest) {
      if (canvas.width !== image.width || canvas.height !== image.height) Object.assign(canvas, { width: image.width, height: image.height });
      canvas.getContext("2d").drawImage(image, 0, 0);
      canvas.dataset.drawn = mine;
    }
    image.close();
  }

  function update() {
    const status = model.get("status");
    const { question, ending } = status;
    root.dataset.state = status.state ?? "live";
    state.textContent = STATES[root.dataset.state];
    goal.textContent = goal.title = status.goal ?? "Computer";
    pause.textContent = status.state === "paused" ? "Resume" : "Pause";
    pause.hidden = stop.hidden = !status.goal || OVER.has(status.state);
    if (status.url && (frozen() || !address.textContent)) address.textContent = status.url;
    steps.hidden = !status.steps;
    const atEnd = steps.scrollHeight - steps.scrollTop - steps.clientHeight < 30;
    steps.replaceChildren(...(status.steps ?? []).map(stepRow));
    if (atEnd) steps.scrollTop = steps.scrollHeight;

    outline.hidden = !(question?.box && question.size);
    if (!outline.hidden) {
      const [left, top, width, height] = question.box.map((n, i) => (100 * n) / question.size[i % 2] + "%");
      Object.assign(outline.style, { left, top, width, height });
    }
    if (question?.id !== shownId || ending) {
      shownId = question?.id;
      card = question ? approvalCard(question, send) : null;
      const words = ending?.error ?? (typeof ending?.answer === "string" ? ending.answer : JSON.stringify(ending?.answer ?? undefined));
      notice.replaceChildren(...(card ? [card] : words ? [h("div", "ending", words)] : []));
      if (frozen()) draw(model.get("still"));
    }
  }

  async function receive(message, [bytes]) {
    if (message.type !== "frame" || !watching) return;
    if (!frozen()) {
      address.textContent = message.url;
      await draw(bytes);
    }
    send({ type: "drawn" });
  }

  let watching = false;
  const inView = new IntersectionObserver((entries) => {
    watching = entries.at(-1).isIntersecting;
    send({ type: watching ? "watch" : "leave" });
  });
  inView.observe(root);
  const clock = setInterval(() => card?.tick(), 1000);
  const redraw = () => frozen() && draw(model.get("still"));
  model.on("change:status", update);
  model.on("change:still", redraw);
  model.on("msg:custom", receive);
  draw(model.get("still"));
  update();

  return () => {
    inView.disconnect();
    clearInterval(clock);
    model.off("change:status", update);
    model.off("change:still", redraw);
    model.off("msg:custom", receive);
    send({ type: "leave", closed: true });
  };
}

export default { render };
