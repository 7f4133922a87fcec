# `make test-local-model` runs the chat adapter against llama.cpp and SmolLM2. It needs `llama-server` on the PATH,
# and downloads 3.4 GB once. See docs/models-local.md.

LLAMA_SERVER ?= llama-server
LOCAL_GGUF ?= build/local-model/model.gguf
LOCAL_PORT ?= 18731

.PHONY: test-local-model

test-local-model: setup $(LOCAL_GGUF)
	$(LLAMA_SERVER) --model $(LOCAL_GGUF) --host 127.0.0.1 --port $(LOCAL_PORT) --threads 1 --ctx-size 4096 --parallel 1 \
		--jinja --chat-template-file scripts/smollm2-tools.jinja > $(LOCAL_GGUF).log 2>&1 & \
	trap "kill $$!" EXIT; \
	curl --silent --fail --retry 60 --retry-all-errors --retry-delay 1 http://127.0.0.1:$(LOCAL_PORT)/health && \
	ACI_LOCAL_MODEL_URL=http://127.0.0.1:$(LOCAL_PORT)/v1 $(BIN)/pytest -s tests/agents/test_chat_local_model.py

build/local-model/model.gguf: scripts/to_gguf.py
	sh scripts/make-venv.sh $(@D)/venv
	$(@D)/venv/bin/pip install --quiet gguf huggingface_hub ml_dtypes safetensors
	HF_HUB_DISABLE_TELEMETRY=1 $(@D)/venv/bin/python $< HuggingFaceTB/SmolLM2-1.7B-Instruct $@.part
	mv $@.part $@
