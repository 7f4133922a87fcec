// Files on their way into and out of the page.

function fileInput(id) {
  const el = byId(id);
  const takesFiles = el instanceof HTMLInputElement && el.type === "file";
  return takesFiles ? { multiple: el.multiple, disabled: isDisabled(el) } : null;
}

function saveAs(url) {
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
}

// A link with a `download` attribute makes no request that the tab reports.
window.navigation?.addEventListener("navigate", (event) => {
  if (event.downloadRequest !== null) globalThis.aciDownloadRequested?.("");
});

/** In base64, or empty. */
async function fetchFile(url) {
  const response = await fetch(url, { cache: "force-cache" }).catch(() => null);
  if (!response?.ok) return "";
  const [reader, blob] = [new FileReader(), await response.blob()];
  await new Promise((resolve) => Object.assign(reader, { onloadend: resolve }).readAsDataURL(blob));
  return reader.result.split(",").at(-1);
}

// The questions of page/print.js. Until Python has set `aciSkipsPrint`, neither is answered.
performance.addEventListener(CHANNEL + "skipPrint", (event) => {
  if (!globalThis.aciSkipsPrint || event.defaultPrevented) return;
  event.preventDefault();
  globalThis.aciPrintSkipped?.("");
});
performance.addEventListener(CHANNEL + "mayPrint", (event) => {
  if (globalThis.aciSkipsPrint === false) event.preventDefault();
});

Object.assign(methods, { fileInput, saveAs, fetchFile, printRule: () => signal("printRule") });
