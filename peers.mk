# The attachments against the real browser-use and Stagehand. Stagehand needs full Chromium.

.PHONY: test-peers

PEER_browser_use := browser-use==0.13.14
PEER_stagehand := stagehand==4.3.0

test-peers: build/peers/browser_use/ready build/peers/stagehand/ready
	set -e; for peer in browser_use stagehand; do \
		build/peers/$$peer/bin/pytest -o addopts= --confcutdir tests/peers tests/peers/check_$$peer.py $(ARGS); \
	done

# Their pins clash with those of our extras, so each gets an environment with our core alone.
build/peers/%/ready: peers.mk pyproject.toml
	sh scripts/make-venv.sh $(@D)
	$(@D)/bin/pip install --quiet --editable . $(PEER_$*) psutil pytest pytest-timeout
	@touch $@
