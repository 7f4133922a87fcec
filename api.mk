# `make test-api` has schemathesis send generated requests to the published routes, and fails on any 5xx.

.PHONY: test-api

test-api: setup
	$(BIN)/pip install --quiet 'schemathesis>=4'
	$(BIN)/python -m tests.server.fuzz_api $(ARGS)
