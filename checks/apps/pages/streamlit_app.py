"""A dashboard of 200 orders. Each run of the script logs its widgets' values, and queries for 0.8 s."""

import json
import time
from pathlib import Path

import pandas as pd
import streamlit as st

REGIONS = ["North", "South", "East", "West"]
PRODUCTS = ["Kettle", "Mug", "Teapot"]


def log(**values):
    with Path(f"{st.query_params['visit']}.jsonl").open("a") as file:
        print(json.dumps(values), file=file)


def query():
    time.sleep(0.8)
    rows = [(1000 + n, REGIONS[n % 4], PRODUCTS[n % 3], n * 37 % 401 + 1) for n in range(200)]
    return pd.DataFrame(rows, columns=["Order", "Region", "Product", "Amount"])


def dashboard():
    with st.sidebar:
        region = st.selectbox("Region", ["All", *REGIONS])
        products = st.multiselect("Products", PRODUCTS)
        least = st.slider("Least amount", 0, 400, 0, step=50)
        currency = st.radio("Currency", ["EUR", "USD"], horizontal=True)
        even = st.checkbox("Even orders only")
        taxed = st.toggle("Add tax")
        extra = st.file_uploader("More orders", type="csv")
    file = extra and f"{extra.name}: {extra.getvalue().decode()}"
    log(region=region, products=products, least=least, currency=currency, even=even, taxed=taxed, file=file)
    st.title("Sales")
    orders = query()
    orders = orders[orders.Region.isin(REGIONS if region == "All" else [region]) & (orders.Amount >= least)]
    orders = orders[orders.Product.isin(products or PRODUCTS) & ((orders.Order % 2 == 0) | (not even))]
    total = orders.Amount.sum() + (pd.read_csv(extra).amount.sum() if extra else 0)
    st.write(f"Revenue is {total * (2 if taxed else 1)} {currency} from {len(orders)} orders")
    st.dataframe(orders, hide_index=True, height=300)


def targets():
    st.title("Sales targets")
    edited = st.data_editor(pd.DataFrame({"Product": PRODUCTS, "Target": [10, 20, 30]}), hide_index=True)
    log(targets=edited.Target.tolist())
    with st.form("review"):
        review = st.text_area("Review")
        if st.form_submit_button("Save review"):
            with st.spinner("Saving"):
                time.sleep(1.2)
                log(review=review)
            st.success("The review is saved")
    st.caption("Revenue is reviewed each month")


st.set_page_config(page_title="Sales", layout="wide")
if st.query_params.get("view") == "targets":
    targets()
else:
    dashboard()
