PYTHON ?= python3
TEXT ?= How do I improve my English?
export TEXT
# Without bytecode, every process that a test starts would compile torch anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test browser benchmark-setup

demo: .venv-demo/.ready
	@.venv-demo/bin/otherwords rewrite -n 3 -- "$$TEXT"

test: .venv/.ready browser
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports
	OMP_NUM_THREADS=1 .venv/bin/pytest -q -n auto --maxprocesses 4 --dist worksteal

# The page's tests drive the system's Chromium, or else Playwright's own.
browser: .venv/.ready
	@command -v "$${CHROMIUM:-chromium}" >/dev/null || \
		{ [ "$$(id -u)" = 0 ] && apt-get update -qq && \
		apt-get install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null; } || \
		.venv/bin/playwright install --only-shell chromium

benchmark-setup: .venv/.ready
	.venv/bin/pip install -q -r benchmarks/requirements.txt
	.venv/bin/pip install -q --no-deps joeynmt==2.3.0

.venv-demo/.ready: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install -q --disable-pip-version-check -c requirements-dev.txt -e .
	@touch $@

.venv/.ready: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q --disable-pip-version-check --no-compile -r requirements-dev.txt -e .
	@touch $@
