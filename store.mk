# The tests of `make test` that kill and share, at full size.

.PHONY: soak-store

soak-store: setup
	ACI_SOAK=1 $(BIN)/pytest tests/store -k "killed_at_any_moment or several_processes" $(ARGS)
