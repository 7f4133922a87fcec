import { Button, Checkbox, Form, Input, Radio, Select, Slider, Switch, Table, Typography, Upload } from "antd";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import * as backend from "./backend.js";

const options = (names) => names.map((name) => ({ value: name, label: name }));
const initial = { country: "France", city: "Berlin", shipping: "Standard", insured: true, budget: 20 };
const rows = backend.parcels(300);
const columns = [
  { dataIndex: "parcel", title: "Parcel", width: 130, fixed: "left" },
  { dataIndex: "weight", title: "Weight", width: 140, sorter: (a, b) => a.weight - b.weight },
  { dataIndex: "city", title: "Destination", width: 200 },
  { dataIndex: "remark", title: "Remark", width: 200 },
];

function attach(file) {
  backend.reportFile(file);
  return false;
}

function App() {
  const [quote, setQuote] = useState("");
  const [loading, setLoading] = useState(false);

  async function getQuote() {
    setLoading(true);
    setQuote(await backend.quoteByPolling());
    setLoading(false);
  }

  return (
    <Form
      className="columns" layout="vertical" initialValues={initial} style={{ padding: 24 }}
      onValuesChange={(changed) => backend.report(...Object.entries(changed)[0])}
    >
      <div>
        <Typography.Title level={3}>New order</Typography.Title>
        <Form.Item name="country" label="Country"><Select options={options(backend.COUNTRIES)} /></Form.Item>
        <Form.Item name="city" label="City"><Select showSearch options={options(backend.CITIES)} /></Form.Item>
        <Form.Item name="extras" label="Extras"><Select mode="multiple" options={options(backend.EXTRAS)} /></Form.Item>
        <Form.Item name="notes" label="Notes"><Input.TextArea rows={3} /></Form.Item>
        <Form.Item><Button type="primary" loading={loading} onClick={getQuote}>Get quote</Button></Form.Item>
        <Typography.Paragraph>{quote}</Typography.Paragraph>
      </div>
      <div>
        <Form.Item name="shipping" label="Shipping"><Radio.Group options={backend.SHIPPING} /></Form.Item>
        <Form.Item name="gift" label="Gift wrap"><Switch /></Form.Item>
        <Form.Item name="insured" valuePropName="checked"><Checkbox>Insured</Checkbox></Form.Item>
        <Form.Item name="budget" label="Budget"><Slider step={5} /></Form.Item>
        <Upload beforeUpload={attach}><Button>Attach file</Button></Upload>
      </div>
      <Table virtual rowKey="id" dataSource={rows} columns={columns} pagination={false} scroll={{ x: 670, y: 400 }} />
    </Form>
  );
}

createRoot(document.getElementById("app")).render(<App />);
