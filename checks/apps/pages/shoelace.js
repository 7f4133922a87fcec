import "@shoelace-style/shoelace/dist/themes/light.css";
import "@shoelace-style/shoelace/dist/components/button/button.js";
import "@shoelace-style/shoelace/dist/components/checkbox/checkbox.js";
import "@shoelace-style/shoelace/dist/components/option/option.js";
import "@shoelace-style/shoelace/dist/components/radio-group/radio-group.js";
import "@shoelace-style/shoelace/dist/components/radio/radio.js";
import "@shoelace-style/shoelace/dist/components/range/range.js";
import "@shoelace-style/shoelace/dist/components/select/select.js";
import "@shoelace-style/shoelace/dist/components/spinner/spinner.js";
import "@shoelace-style/shoelace/dist/components/switch/switch.js";
import "@shoelace-style/shoelace/dist/components/textarea/textarea.js";
import * as backend from "./backend.js";

const each = (tag, names) => names.map((name) => `<${tag} value="${name}">${name}</${tag}>`).join("");
const byId = (id) => document.getElementById(id);

byId("app").innerHTML = `
<div class="columns">
  <div class="column">
    <h2>New order</h2>
    <p id="account"><sl-spinner></sl-spinner></p>
    <sl-select name="country" label="Country" value="France">${each("sl-option", backend.COUNTRIES)}</sl-select>
    <sl-select name="city" label="City" value="Berlin">${each("sl-option", backend.CITIES)}</sl-select>
    <sl-select name="extras" label="Extras" multiple clearable>${each("sl-option", backend.EXTRAS)}</sl-select>
    <sl-textarea name="notes" label="Notes"></sl-textarea>
    <sl-button id="ask" variant="primary">Get quote</sl-button>
    <p id="quote"></p>
  </div>
  <div class="column">
    <sl-radio-group name="shipping" label="Shipping" value="Standard">${each("sl-radio", backend.SHIPPING)}</sl-radio-group>
    <sl-switch name="gift">Gift wrap</sl-switch>
    <sl-checkbox name="insured" checked>Insured</sl-checkbox>
    <sl-range name="budget" label="Budget" value="20" step="5"></sl-range>
  </div>
</div>`;

byId("app").addEventListener("sl-input", ({ target }) => backend.report(target.name, target.checked ?? target.value));
byId("ask").addEventListener("click", backend.quoteBySocket((text) => (byId("quote").textContent = text)));
backend.loadAccount().then((text) => (byId("account").textContent = text));
