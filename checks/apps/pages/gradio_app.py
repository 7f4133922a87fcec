"""A model's playground. Its prediction takes 1.5 s, and its chat streams for as long."""

import json
import time
from pathlib import Path

import gradio as gr


def log(request, **values):
    with Path(f"{request.query_params['visit']}.jsonl").open("a") as file:
        print(json.dumps(values), file=file)


def logger(name):
    def changed(value, request: gr.Request):
        log(request, **{name: value})

    return changed


def status():
    time.sleep(0.8)
    return "3 models are online"


def predict(text, request: gr.Request):
    time.sleep(1.5)
    log(request, review=text)
    return f"Positive, from {len(text.split())} words"


def count_rows(path, request: gr.Request):
    time.sleep(0.8)
    text = Path(path).read_text()
    log(request, file=f"{Path(path).name}: {text}")
    return f"Read {len(text.splitlines()) - 1} examples"


def reply(message, history, request: gr.Request):
    log(request, message=message)
    words = ["It", "ships", "on", "the", "ninth", "of", "March"]
    for count in range(len(words)):
        time.sleep(0.2)
        yield " ".join(words[: count + 1])


with gr.Blocks(title="Review lab", analytics_enabled=False) as demo:
    demo.load(status, None, gr.Markdown())
    with gr.Tab("Classify"), gr.Row():
        with gr.Column():
            settings = {
                "model": gr.Dropdown(["tiny", "base", "large"], value="tiny", label="Model"),
                "topics": gr.Dropdown(["price", "quality", "service"], value=[], multiselect=True, label="Topics"),
                "threshold": gr.Slider(0, 100, 50, step=5, label="Threshold"),
                "language": gr.Radio(["English", "German"], value="English", label="Language"),
                "explain": gr.Checkbox(label="Explain"),
            }
            for name, setting in settings.items():
                setting.change(logger(name), setting, trigger_mode="always_last")
        with gr.Column():
            review = gr.Textbox(label="Review", lines=3)
            predicting = gr.Button("Predict")
            examples = gr.UploadButton("Add examples")
            verdict = gr.Markdown()
            predicting.click(predict, review, verdict)
            examples.upload(count_rows, examples, verdict)
    with gr.Tab("Scores"):
        gr.Dataframe([[f"S-{1000 + n}", n * 37 % 401 + 1] for n in range(200)], headers=["Sample", "Score"])
    with gr.Tab("Chat"):
        gr.ChatInterface(reply, textbox=gr.Textbox(label="Message"), analytics_enabled=False)

demo.launch(server_name="127.0.0.1")
