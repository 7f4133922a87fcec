# The live view's tests on the other kernel and the other front end: ipykernel 6.29 under Notebook 7.

.PHONY: test-kernels

test-kernels: build/kernels/ready
	PATH="$(CURDIR)/build/kernels/bin:$$PATH" ACI_TEST_APP=notebook pytest tests/widgets/test_jupyterlab.py $(ARGS)

build/kernels/ready: kernels.mk pyproject.toml
	sh scripts/make-venv.sh $(@D)
	$(@D)/bin/pip install --quiet --editable '.[lab,server]' 'ipykernel==6.29.*' 'notebook>=7,<8' httpx hypothesis nbval pytest-timeout
	@touch $@
