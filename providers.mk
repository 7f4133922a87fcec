# `make provider-table` writes the kit's findings into docs/providers.md, and fails if that changed anything.

.PHONY: provider-table

provider-table: setup
	$(BIN)/python scripts/provider_table.py
	git diff --exit-code docs/providers.md
