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

Object.assign(methods, { fileInput, saveAs });
