import {
  Autocomplete, Button, Checkbox, FormControl, FormControlLabel, FormLabel, InputLabel, ListItemText, MenuItem, Radio,
  RadioGroup, Select, Skeleton, Slider, Switch, TextField, Typography,
} from "@mui/material";
import { DataGrid } from "@mui/x-data-grid";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import * as backend from "./backend.js";

const { report } = backend;
const rows = backend.parcels(100);
const columns = [
  { field: "parcel", headerName: "Parcel", width: 130 },
  { field: "weight", headerName: "Weight", width: 140 },
  { field: "remark", headerName: "Remark", width: 180, editable: true },
];

function saveRow(row) {
  report("remark", `${row.parcel}: ${row.remark}`);
  return row;
}

function App() {
  const [account, setAccount] = useState();
  const [quote, setQuote] = useState("");
  const [loading, setLoading] = useState(false);
  const [extras, setExtras] = useState([]);
  useEffect(() => void backend.loadAccount().then(setAccount), []);

  async function getQuote() {
    setLoading(true);
    setQuote(await backend.quoteByFetch());
    setLoading(false);
  }

  function changeExtras({ target }) {
    setExtras(target.value);
    report("extras", target.value);
  }

  return (
    <div className="columns">
      <div className="column">
        <Typography variant="h5">New order</Typography>
        <Typography>{account ?? <Skeleton />}</Typography>
        <TextField select label="Country" defaultValue="France" onChange={(e) => report("country", e.target.value)}>
          {backend.COUNTRIES.map((name) => <MenuItem key={name} value={name}>{name}</MenuItem>)}
        </TextField>
        <Autocomplete
          options={backend.CITIES}
          defaultValue="Berlin"
          onChange={(_, city) => report("city", city)}
          renderInput={(params) => <TextField {...params} label="City" />}
        />
        <FormControl>
          <InputLabel id="extras">Extras</InputLabel>
          <Select
            multiple labelId="extras" label="Extras" value={extras} onChange={changeExtras}
            renderValue={(chosen) => chosen.join(", ")}
          >
            {backend.EXTRAS.map((name) => (
              <MenuItem key={name} value={name}>
                <Checkbox checked={extras.includes(name)} />
                <ListItemText primary={name} />
              </MenuItem>
            ))}
          </Select>
        </FormControl>
        <TextField multiline rows={3} label="Notes" onChange={(e) => report("notes", e.target.value)} />
        <Button variant="contained" loading={loading} onClick={getQuote}>Get quote</Button>
        <Typography>{quote}</Typography>
      </div>
      <div className="column">
        <FormControl>
          <FormLabel id="shipping">Shipping</FormLabel>
          <RadioGroup aria-labelledby="shipping" defaultValue="Standard" onChange={(_, way) => report("shipping", way)}>
            {backend.SHIPPING.map((way) => <FormControlLabel key={way} value={way} label={way} control={<Radio />} />)}
          </RadioGroup>
        </FormControl>
        <FormControlLabel label="Gift wrap" control={<Switch onChange={(_, on) => report("gift", on)} />} />
        <FormControlLabel label="Insured" control={<Checkbox defaultChecked onChange={(_, on) => report("insured", on)} />} />
        <Typography id="budget">Budget</Typography>
        <Slider aria-labelledby="budget" defaultValue={20} step={5} onChange={(_, value) => report("budget", value)} />
      </div>
      <div style={{ height: 420 }}>
        <DataGrid rows={rows} columns={columns} processRowUpdate={saveRow} />
      </div>
    </div>
  );
}

createRoot(document.getElementById("app")).render(<App />);
