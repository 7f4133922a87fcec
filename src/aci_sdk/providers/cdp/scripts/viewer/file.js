// Run in a frame that may be Chromium's PDF viewer: the file that it shows, in base64, as its Save button gets it.
// Null if this is no viewer; no data while it loads; empty data if it has nothing to give.

(async () => {
  const viewer = location.protocol === "chrome-extension:" && document.querySelector("pdf-viewer");
  const url = viewer?.originalUrl;
  if (!url) return null;
  if (viewer.loadState_ === "loading" && !viewer.showPasswordDialog_) return { url };
  if (viewer.loadState_ !== "success" || !viewer.pluginController_?.getSaveDataBlock) return { url, data: "" };

  const LARGEST_BLOCK = 16_000_000;
  const blocks = [];
  let [offset, total] = [0, 0];
  do {
    const size = Math.min(total - offset, LARGEST_BLOCK); // 0 asks for the first block, whatever its size
    const block = await viewer.pluginController_.getSaveDataBlock("ORIGINAL", offset, size);
    if (!block.dataToSave?.byteLength) return { url, data: "" };
    blocks.push(block.dataToSave);
    offset += block.dataToSave.byteLength;
    total = block.totalFileSize;
  } while (offset < total);
  const reader = new FileReader();
  await new Promise((resolve) => Object.assign(reader, { onloadend: resolve }).readAsDataURL(new Blob(blocks)));
  return { url, data: reader.result.split(",")[1] };
})();
