// What Python may call. Results travel as JSON text, which is much faster than the protocol's own encoding.

const about = () => ({ url: location.href, title: squash(document.title), size: [innerWidth, innerHeight], version: version() });

async function aim({ id, point, need, guard }) {
  arm();
  const aimed = id ? await aimAtId(id, need) : point ? aimAtPoint(...point, need) : aimAtFocus();
  if (guard && aimed.element) expectPress(byId(aimed.element.id));
  return aimed;
}

const methods = {
  about, aim, arm, beginTyping, choose, endTyping, offerOptions, read, settle, throughFrame, version,
  outline: (options) => ({ ...outline(options), ...about() }),
  extend: () => void (horizon = performance.now() + PATIENCE),
  frameBox: (id) => contentBox(byId(id)),
  isChecked: (id) => isChecked(byId(id)),
  scrollAt: (...args) => (arm(), scrollAt(...args)),
  scrollTo: (id) => bringIntoView(surfaceOf(byId(id))),
};

const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);

globalThis.aci ??= {
  element: byId,
  adoptClosedRoot,
  takeHosts: () => unaskedHosts.splice(0),
  async call(name, args) {
    try {
      const result = { value: await methods[name](...args) };
      const text = JSON.stringify(result);
      return /\\ud[89a-f]/.test(text) ? JSON.stringify(result, wellFormed) : text;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return JSON.stringify({ refusal: error.kind, message: error.message }, wellFormed);
    }
  },
};
