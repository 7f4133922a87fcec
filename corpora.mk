# Checks of the observation against pages that we did not write. See docs/observations.md.

CORPORA := build/corpora
DEBIAN_DOCS := python3.11-doc git-doc sqlite3-doc postgresql-doc-15 debian-reference-en
NPM_LIBRARIES := admin-lte@3.0.5 uikit@3.21.6 todomvc@0.1.1 @shoelace-style/shoelace@2.20.1

.PHONY: check-names check-miniwob

check-names: setup $(CORPORA)/debian/ready $(CORPORA)/npm/ready
	$(BIN)/python -m tests.corpora.check_names $(CORPORA) $(ARGS)

check-miniwob: setup
	$(BIN)/python -m tests.corpora.check_miniwob $(ARGS)

# Packages are only unpacked: none of their scripts runs, and the system is left as it was.
$(CORPORA)/debian/ready:
	mkdir -p $(@D)
	cd $(@D) && apt-get download $(DEBIAN_DOCS) && for deb in *.deb; do dpkg -x $$deb . && rm $$deb || exit 1; done
	@touch $@

$(CORPORA)/npm/ready:
	mkdir -p $(@D)
	cd $(@D) && npm pack --silent --no-update-notifier $(NPM_LIBRARIES) && for tgz in *.tgz; do \
		mkdir -p $${tgz%.tgz} && tar xzf $$tgz -C $${tgz%.tgz} --strip-components 1 && rm $$tgz || exit 1; done
	@touch $@
