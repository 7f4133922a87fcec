"""An order form whose quote follows its fields."""

import streamlit as st
from order_book import PRICES, book, quote

st.title("New order")
customer = st.text_input("Customer")
region = st.selectbox("Region", list(PRICES))
quantity = st.text_input("Quantity")
express = st.checkbox("Express")
st.write(quote(region, quantity, express))
note = st.text_input("Note")
if st.button("Book order"):
    try:
        st.success(book(customer, region, quantity, express, note))
    except ValueError as refusal:
        st.error(str(refusal))
