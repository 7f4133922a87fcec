// The browser's own parts: tabs, the address bar and dialogs. They act only while the person has control.

function toolbar(act, focusPage) {
  const go = (url) => act({ kind: "navigate", url });
  const moves = [
    ["←", "back", "Back"],
    ["→", "forward", "Forward"],
    ["↻", "reload", "Reload"],
  ].map(([sign, move, label]) =>
    labelled(
      button(sign, "icon", () => go(move)),
      label,
    ),
  );
  const address = Object.assign(h("input", "address clip"), { ariaLabel: "Address", spellcheck: false });
  const tabs = h("div", "tabs");
  let url = "";
  address.onfocus = () => address.select();
  address.onblur = () => (address.value = url);
  address.onkeydown = (event) => {
    if (event.key !== "Enter" || address.readOnly) return;
    go(address.value);
    event.preventDefault(); // or the key would go on to the page
    focusPage();
  };

  function showAddress(latest) {
    url = latest;
    if (address.value !== url && (address.readOnly || !address.matches(":focus"))) address.value = url;
  }

  function show(open, taken) {
    address.readOnly = !taken;
    moves.forEach((move) => (move.hidden = !taken));
    tabs.hidden = open.length < 2;
    tabs.replaceChildren(
      ...open.map((tab) => {
        const name = button(tab.title || tab.url, "clip", () => act({ kind: "tab.focus", tab: tab.id }));
        const close = labelled(
          button("×", "icon", () => act({ kind: "tab.close", tab: tab.id })),
          "Close tab",
        );
        Object.assign(name, { disabled: !taken, title: tab.url, ariaCurrent: String(tab.active) });
        return h("div", tab.active ? "tab active" : "tab", name, taken && close);
      }),
    );
  }

  return { el: h("div", "", tabs, h("div", "toolbar", ...moves, address)), show, showAddress };
}

function dialogBox(dialog, taken, act) {
  const reply = dialog.type === "prompt" && Object.assign(h("input", "field"), { ariaLabel: "Your reply" });
  const accept = () => act({ kind: "dialog.accept", text: reply ? reply.value : null });
  return h(
    "div",
    "dialog",
    h("strong", "", "The page says"),
    h("div", "", dialog.message || "Leave this page?"),
    taken &&
      h(
        "div",
        "line",
        reply,
        dialog.type !== "alert" && button("Cancel", "", () => act({ kind: "dialog.dismiss" })),
        button("OK", "primary", accept),
      ),
  );
}
