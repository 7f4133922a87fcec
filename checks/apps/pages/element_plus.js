import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import { createApp, reactive, ref, watch } from "vue";
import * as backend from "./backend.js";

const template = `
<el-form class="columns" :model="order" label-position="top">
  <div>
    <h2>New order</h2>
    <el-form-item label="Country">
      <el-select v-model="order.country">
        <el-option v-for="name in backend.COUNTRIES" :key="name" :label="name" :value="name" />
      </el-select>
    </el-form-item>
    <el-form-item label="City">
      <el-select v-model="order.city" filterable>
        <el-option v-for="name in backend.CITIES" :key="name" :label="name" :value="name" />
      </el-select>
    </el-form-item>
    <el-form-item label="Extras">
      <el-select v-model="order.extras" multiple>
        <el-option v-for="name in backend.EXTRAS" :key="name" :label="name" :value="name" />
      </el-select>
    </el-form-item>
    <el-form-item label="Notes"><el-input v-model="order.notes" type="textarea" :rows="3" /></el-form-item>
    <el-button type="primary" :loading="loading" @click="getQuote">Get quote</el-button>
    <p>{{ quote }}</p>
  </div>
  <div>
    <el-form-item label="Shipping">
      <el-radio-group v-model="order.shipping">
        <el-radio v-for="way in backend.SHIPPING" :key="way" :value="way">{{ way }}</el-radio>
      </el-radio-group>
    </el-form-item>
    <el-form-item label="Gift wrap"><el-switch v-model="order.gift" /></el-form-item>
    <el-form-item><el-checkbox v-model="order.insured" label="Insured" /></el-form-item>
    <el-form-item label="Budget"><el-slider v-model="order.budget" :step="5" /></el-form-item>
    <el-upload :auto-upload="false" :on-change="(file) => backend.reportFile(file.raw)">
      <el-button>Attach file</el-button>
    </el-upload>
  </div>
  <el-table :data="rows" height="400">
    <el-table-column prop="parcel" label="Parcel" width="130" fixed />
    <el-table-column prop="weight" label="Weight" width="140" sortable />
    <el-table-column prop="city" label="Destination" width="200" />
    <el-table-column prop="remark" label="Remark" width="200" />
  </el-table>
</el-form>`;

function setup() {
  const order = reactive({
    country: "France", city: "Berlin", extras: [], notes: "", shipping: "Standard", gift: false, insured: true, budget: 20,
  });
  for (const name in order) watch(() => order[name], (value) => backend.report(name, value), { deep: true });
  const quote = ref("");
  const loading = ref(false);
  const ask = backend.quoteBySocket((text) => {
    quote.value = text;
    loading.value = false;
  });
  function getQuote() {
    loading.value = true;
    ask();
  }
  return { backend, order, quote, loading, getQuote, rows: backend.parcels(30) };
}

createApp({ template, setup }).use(ElementPlus).mount("#app");
