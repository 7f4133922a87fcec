# Episodes a minute on MiniWoB++, beside two peers. It needs Debian's chromium-driver. See docs/performance.md.

.PHONY: bench-episodes

bench-episodes: setup build/browsergym/ready build/miniwob-env/ready
	$(BIN)/python -m tests.benchmarks.episodes $(ARGS)

build/browsergym/ready: PEER := browsergym-miniwob==0.14.3
build/miniwob-env/ready: PEER := miniwob==1.1.0
build/browsergym/ready build/miniwob-env/ready: episodes.mk
	sh scripts/make-venv.sh $(@D)
	$(@D)/bin/pip install --quiet $(PEER)
	@touch $@
