PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv pip
NATIVE := $(shell find coreset_bench -name '*.pyx' -o -name '*.px[di]' -o -name '*.h')

# For asv; see docs/regressions.md.
ONLY ?= .
BASE ?= main
NEW ?= HEAD
FACTOR ?= 1.1
COMMITS ?= main
STEPS ?= 10
MACHINE := $(HOME)/.asv-machine.json

.PHONY: install run test lint lock example wheel figures baseline bench compare history
.PHONY: peers ratios sanitize sanitize-changed

install: .venv/built

run: install
	$(BIN)/coreset-bench run configs/ksquares.yaml

test: install
	$(BIN)/pytest -q -n 2 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(CURDIR)/$(BIN):$$PATH" cython-lint $(filter-out %.h,$(NATIVE))
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Installed into a folder of its own, so that it is in no other run's registry.
example: install
	$(UV) install -q --python $(BIN)/python --no-deps --reinstall --target build/example \
		plugins/example
	PYTHONPATH=build/example $(BIN)/coreset-bench check manhattan
	PYTHONPATH=build/example $(BIN)/coreset-bench check farthest
	PYTHONPATH=build/example $(BIN)/coreset-bench run plugins/example/sweep.yaml --force \
		--out build/example-results

# Builds an sdist and, from that, a wheel, and uses the wheel outside the checkout.
wheel: | $(BIN)/uv
	$(BIN)/uv build -q --clear --python $(BIN)/python
	.ci/wheel $(BIN)/uv $(BIN)/python dist/*.whl

# The other libraries go into a folder of their own too. See docs/performance.md.
build/peers: $(wildcard plugins/peers/*.*) | install
	$(UV) install -q --python $(BIN)/python --no-deps --reinstall --target $@ \
		plugins/peers bico faiss-cpu fpsample k-center kmedoids superkmeans
	touch $@

peers: build/peers
	PYTHONPATH=$< env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE \
		sh -c 'for name in peers peers_means peers_medoids; do \
			$(BIN)/coreset-bench run configs/$$name.yaml || exit; done'

ratios: build/peers
	@PYTHONPATH=$< $(BIN)/python benchmarks/kernels.py $(OPTIONS)

# This tests a second build. Python's -S and -P keep the editable one out of sight, and
# the workers of a plain `-n 2` would start without them.
SECOND_BUILD = $(UV) install -q --python $(BIN)/python --no-deps --no-build-isolation --reinstall \
	--target build/$@/site -C build-dir=build/$@/cmake .
SECOND_PYTHON := $(BIN)/python -SP
SECOND_TESTS = PYTHONPATH=build/$@/site:$$(echo .venv/lib/*/site-packages) \
	$(SECOND_PYTHON) -m pytest -q --dist worksteal --tx '2*popen//python=$(SECOND_PYTHON)'
COMPILED_TESTS ?= tests/kernels/test_passes.py tests/kernels/test_screen.py tests/optimum/kcenter tests/optimum/sums \
	tests/plugins/algorithms/coresets tests/verify/test_calls.py
# These are slow, and the others reach the same compiled modules. `make test` runs them.
SLOW := reference or published or never_pass or parts_ or haversine-points or no_solver \
	or closely or come_close or nearly_exact or reach_the or scheduler or stand_in or wide_columns \
	or very_often or more_effort or narrow_a_bracket or all_but_prove
SANITIZED ?= -k 'not ($(SLOW))' --hypothesis-profile=brief
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

sanitize: install
	$(SECOND_BUILD) -C cmake.build-type=None -C install.strip=false \
		-C 'cmake.define.C_FROM=$(CURDIR)/build' \
		-C 'cmake.define.CMAKE_C_FLAGS=-O1 -g1 $(SANITIZERS)'
	LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so.6)" \
		ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc $(SECOND_TESTS) --capture=sys \
		$(SANITIZED) $(COMPILED_TESTS)

# A fresh clone has no base to diff against, so the machine remembers which sources have passed.
DIGEST = $(firstword $(shell sha256sum $(sort $(NATIVE)) CMakeLists.txt Makefile | sha256sum))
PASSED = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/coreset-bench/sanitized-$(DIGEST)

sanitize-changed:
	test -e '$(PASSED)' || $(MAKE) sanitize
	install -D /dev/null '$(PASSED)'

figures: install
	$(BIN)/python .ci/figures.py

baseline: install
	$(BIN)/python .ci/figures.py --update

bench: install | $(MACHINE)
	$(BIN)/asv run --python=same --show-stderr --bench '$(ONLY)'

compare: install | $(MACHINE)
	$(BIN)/asv continuous --factor $(FACTOR) --show-stderr --bench '$(ONLY)' '$(BASE)' '$(NEW)'

history: install | $(MACHINE)
	$(BIN)/asv run --skip-existing-successful --steps $(STEPS) --bench '$(ONLY)' '$(COMMITS)'
	$(BIN)/asv publish

$(MACHINE): | .venv/locked
	$(BIN)/asv machine --yes

lock: $(BIN)/uv
	$(UV) compile -q --universal --python-version 3.11 --all-extras --group dev --no-header \
		--no-annotate pyproject.toml -o requirements.lock

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q uv

.venv/locked: requirements.lock | $(BIN)/uv
	$(UV) install -q --python $(BIN)/python -r requirements.lock
	touch $@

.venv/built: .venv/locked pyproject.toml CMakeLists.txt $(NATIVE)
	$(UV) install -q --python $(BIN)/python --no-deps --no-build-isolation --reinstall \
		-C build-dir=build -e .
	touch $@
