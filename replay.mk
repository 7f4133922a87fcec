# Replay on 100 seeded redesigns of the shop. Seeds below 1000 are for tuning.

.PHONY: check-replay

check-replay: setup
	$(BIN)/python -m tests.workflows.check_replay $(or $(ARGS),1000 100)
