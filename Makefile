# make example   install netemb into .venv and embed an example graph
# make test      install everything the tests need, then run ctest and pytest
# make quick     rebuild what changed and run the fast tests
# make lint      ruff, mypy, clang-format and clang-tidy
# make format    rewrite the sources in the project's style

PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
CPP_FILES = $(shell find cpp tests examples -name '*.hpp' -o -name '*.cpp')

.PHONY: example build test quick lint format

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
	$(BIN)/ctest --test-dir build/dev --output-on-failure --label-exclude slow
	$(BIN)/pytest -q -m 'not slow'

lint: build
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CPP_FILES)
	printf '%s\n' $(filter %.cpp,$(CPP_FILES)) | xargs -n 1 -P "$$(getconf _NPROCESSORS_ONLN)" \
	  $(BIN)/clang-tidy --quiet -p build/dev --extra-arg=-Wno-unknown-warning-option \
	  --extra-arg=-Wno-ignored-optimization-argument

format: .venv/dev-tools
	$(BIN)/ruff check --fix --quiet .
	$(BIN)/ruff format --quiet .
	$(BIN)/clang-format -i $(CPP_FILES)
