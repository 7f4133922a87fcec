// Reports what the page copies, and makes a paste give the computer's own clipboard. See clipboard.py.

/** A clipboard's content is an object from media type to text. */
const clipboardContent = (data) => Object.fromEntries(data.types.map((type) => [type, data.getData(type)]));
const reportCopy = (content) => globalThis.aciCopied?.(JSON.stringify(content));

function onCopy(event) {
  if (!event.isTrusted) return;
  const selected = focused()?.type === "password" ? "" : String(getSelection());
  if (selected) reportCopy({ "text/plain": selected });
  // The page may supply data of its own, and may stop the event anywhere on its way up.
  const reportSupplied = (seen) => {
    if (seen === event && seen.defaultPrevented) reportCopy(clipboardContent(seen.clipboardData));
  };
  const stop = new AbortController();
  for (const node of event.composedPath()) node.addEventListener(event.type, reportSupplied, { signal: stop.signal });
  setTimeout(() => stop.abort());
}

/** What a paste must give, while our own keys are down. A person's paste in a headed window is left alone. */
let pasting = null;

function onPaste(event) {
  if (!pasting || !event.isTrusted) return;
  const text = pasting["text/plain"] ?? "";
  // The browser's own paste keeps formatting and images, so it goes ahead if nobody has copied since we did.
  if (text && text === event.clipboardData.getData("text/plain")) return;
  event.stopImmediatePropagation();
  event.preventDefault();
  const clipboardData = new DataTransfer();
  for (const [type, data] of Object.entries(pasting)) clipboardData.setData(type, data);
  const ours = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true });
  if ((focused() ?? event.target).dispatchEvent(ours) && text) document.execCommand("insertText", false, text);
}

// `document.open()` drops a window's listeners, so each paste adds them again.
function listenToClipboard() {
  for (const type of ["copy", "cut"]) addEventListener(type, onCopy, true);
  addEventListener("paste", onPaste, true);
}

listenToClipboard();
performance.addEventListener(CHANNEL + "copied", (event) => reportCopy({ "text/plain": event.detail }));

methods.expectPaste = (content) => {
  listenToClipboard();
  pasting = content;
};
