"""An order form whose quote follows its fields."""

import gradio as gr
from order_book import PRICES, book, quote


def try_to_book(*fields):
    try:
        return book(*fields)
    except ValueError as refusal:
        raise gr.Error(str(refusal)) from None


with gr.Blocks(title="New order", analytics_enabled=False) as demo:
    gr.Markdown("# New order")
    customer = gr.Textbox(label="Customer")
    region = gr.Dropdown(list(PRICES), value="North", label="Region")
    quantity = gr.Textbox(label="Quantity")
    express = gr.Checkbox(label="Express")
    price = gr.Markdown(quote("North", "", False))
    note = gr.Textbox(label="Note")
    booking = gr.Button("Book order")
    booked = gr.Markdown("Booked under number 0")
    gr.on([region.change, quantity.submit, express.change], quote, [region, quantity, express], price)
    booking.click(try_to_book, [customer, region, quantity, express, note], booked)

demo.launch(server_name="127.0.0.1")
