import "vuetify/styles";
import { createApp, reactive, ref, watch } from "vue";
import { createVuetify } from "vuetify";
import * as components from "vuetify/components";
import { aliases, mdi } from "vuetify/iconsets/mdi-svg";
import * as backend from "./backend.js";

const template = `
<v-app>
  <v-main>
    <div class="columns">
      <div class="column">
        <h2>New order</h2>
        <p v-if="account">{{ account }}</p>
        <v-progress-linear v-else indeterminate />
        <v-select v-model="order.country" label="Country" :items="backend.COUNTRIES" />
        <v-autocomplete v-model="order.city" label="City" :items="backend.CITIES" />
        <v-select v-model="order.extras" label="Extras" :items="backend.EXTRAS" multiple chips />
        <v-textarea v-model="order.notes" label="Notes" rows="3" />
        <v-btn color="primary" @click="backend.quoteByStream((text) => (quote = text))">Get quote</v-btn>
        <p>{{ quote }}</p>
      </div>
      <div class="column">
        <v-radio-group v-model="order.shipping" label="Shipping">
          <v-radio v-for="way in backend.SHIPPING" :key="way" :label="way" :value="way" />
        </v-radio-group>
        <v-switch v-model="order.gift" label="Gift wrap" />
        <v-checkbox v-model="order.insured" label="Insured" />
        <v-slider v-model="order.budget" label="Budget" :step="5" />
        <v-file-input label="Attach file" @update:model-value="backend.reportFile" />
      </div>
      <v-data-table-virtual :headers="headers" :items="rows" height="400" fixed-header />
    </div>
  </v-main>
</v-app>`;

function setup() {
  const order = reactive({
    country: "France", city: "Berlin", extras: [], notes: "", shipping: "Standard", gift: false, insured: true, budget: 20,
  });
  for (const name in order) watch(() => order[name], (value) => backend.report(name, value), { deep: true });
  const account = ref();
  backend.loadAccount().then((text) => (account.value = text));
  const headers = [{ key: "parcel", title: "Parcel" }, { key: "weight", title: "Weight" }];
  return { backend, order, account, headers, rows: backend.parcels(300), quote: ref("") };
}

const vuetify = createVuetify({ components, icons: { defaultSet: "mdi", aliases, sets: { mdi } } });
createApp({ template, setup }).use(vuetify).mount("#app");
