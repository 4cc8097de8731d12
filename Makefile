# make example   install netemb into .venv and embed an example graph
# make test      install everything the tests need, then run ctest and pytest
# make quick     rebuild what changed and run the fast tests
# make sanitize  the C++ tests under AddressSanitizer and UBSan
# make bench     install the peers apart, and compare with them; ARGS=--help lists the suites
# make lint      ruff, mypy, clang-format and clang-tidy
# make format    rewrite the sources in the project's style

PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
CPP_FILES = $(shell find cpp tests examples -name '*.hpp' -o -name '*.cpp')
# clang-tidy comes without omp.h. The compiler's own serves, less one attribute that only GCC knows.
TIDY_OPENMP = --extra-arg=-idirafter$(shell $(CXX) -print-file-name=include) \
  '--extra-arg=-D__malloc__(x)=__malloc__'

.PHONY: example build test quick sanitize lint format bench

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/dev-tools: requirements-dev.txt | $(BIN)/python
	$(BIN)/pip install --quiet -r requirements-dev.txt
	sh cmake/install-doctest.sh
	touch $@

example: | $(BIN)/python
	$(BIN)/pip install --quiet .
	$(BIN)/python examples/quickstart.py

build: .venv/dev-tools
	$(BIN)/pip install --quiet --no-build-isolation . -Cbuild-dir=build/dev \
	  -Ccmake.define.NETEMB_BUILD_TESTS=ON -Ccmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON

test: build
	$(BIN)/ctest --test-dir build/dev --output-on-failure
	$(BIN)/pytest

quick: build
	$(BIN)/ctest --test-dir build/dev --output-on-failure
	$(BIN)/pytest -q -m 'not slow'

sanitize: .venv/dev-tools
	$(BIN)/cmake -B build/sanitize -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O1 \
	  -DNETEMB_SANITIZE=ON -DNETEMB_BUILD_CLI=OFF -DPython_EXECUTABLE=$(BIN)/python \
	  -DNETEMB_PYPI_HEADERS=ON
	$(BIN)/cmake --build build/sanitize
	$(BIN)/ctest --test-dir build/sanitize --output-on-failure

bench: build
	$(BIN)/python bench/compare.py $(ARGS)

lint: build
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CPP_FILES)
	printf '%s\n' $(filter %.cpp,$(CPP_FILES)) | xargs -n 1 -P "$$(getconf _NPROCESSORS_ONLN)" \
	  $(BIN)/clang-tidy --quiet -p build/dev --extra-arg=-Wno-unknown-warning-option \
	  --extra-arg=-Wno-ignored-optimization-argument $(TIDY_OPENMP)

format: .venv/dev-tools
	$(BIN)/ruff check --fix --quiet .
	$(BIN)/ruff format --quiet .
	$(BIN)/clang-format -i $(CPP_FILES)
