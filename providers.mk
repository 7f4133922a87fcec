# `make provider-table` writes the kit's findings into docs/providers.md, and fails if that changed anything.

.PHONY: provider-table

provider-table: setup
	$(BIN)/python -m scripts.provider_table
	git diff --exit-code docs/providers.md
