import "@material/web/all.js";
import * as backend from "./backend.js";

const byId = (id) => document.getElementById(id);
const options = (names, chosen) =>
  names.map((name) => `
    <md-select-option value="${name}" ${name === chosen ? "selected" : ""}>
      <div slot="headline">${name}</div>
    </md-select-option>`).join("");
const radios = backend.SHIPPING.map((way, n) => `
  <div>
    <md-radio id="${way}" name="shipping" value="${way}" aria-label="${way}" ${n ? "" : "checked"}></md-radio>
    <label for="${way}">${way}</label>
  </div>`).join("");

byId("app").innerHTML = `
<div class="columns">
  <div class="column">
    <h2>New order</h2>
    <md-outlined-select id="country" label="Country">${options(backend.COUNTRIES, "France")}</md-outlined-select>
    <md-filled-select id="city" label="City">${options(backend.CITIES, "Berlin")}</md-filled-select>
    <md-outlined-text-field id="notes" type="textarea" label="Notes" rows="3"></md-outlined-text-field>
    <md-outlined-text-field id="search" label="Product"></md-outlined-text-field>
    <p id="matches"></p>
    <md-filled-button id="ask">Get quote</md-filled-button>
    <p id="quote"></p>
  </div>
  <div class="column">
    <div id="shipping" class="column" role="radiogroup" aria-labelledby="ways"><h3 id="ways">Shipping</h3>${radios}</div>
    <label>Gift wrap <md-switch id="gift" aria-label="Gift wrap"></md-switch></label>
    <label><md-checkbox id="insured" aria-label="Insured" touch-target="wrapper" checked></md-checkbox> Insured</label>
    <label>Budget <md-slider id="budget" aria-label="Budget" value="20" step="5" labeled></md-slider></label>
  </div>
</div>`;

const properties = {
  country: "value", city: "value", notes: "value", shipping: "value", gift: "selected", insured: "checked", budget: "value",
};
for (const [id, property] of Object.entries(properties)) {
  byId(id).addEventListener(id === "notes" ? "input" : "change", ({ target }) => backend.report(id, target[property]));
}
byId("search").addEventListener("input", ({ target }) =>
  backend.search(target.value, (text) => (byId("matches").textContent = text)),
);
byId("ask").addEventListener("click", async () => (byId("quote").textContent = await backend.quoteByPolling()));
