# A front for CMake. Each target installs what it is missing; see docs/development.md.
PREFIX ?= /usr/local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
FUZZ_SECONDS ?= 300
FUZZ_TARGETS ?=

PYTHON = /usr/bin/python3
CLANG = -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None -DMESHKILN_TESTS=ON
# $(call build,FOLDER,FLAGS,TARGETS)
build = cmake -S . -B $(1) -G Ninja --log-level=WARNING $(2) $(CMAKE_FLAGS) && cmake --build $(1) -j $(JOBS) --target $(3)
# $(call cross,PLATFORM,TARGETS), where packaging/PLATFORM has toolchain.cmake and package.cmake
cross = $(call build,build/$(1),--toolchain $(CURDIR)/packaging/$(1)/toolchain.cmake,$(2))
ctest = ctest --output-on-failure --no-tests=error -j $(JOBS) --test-dir

.PHONY: all demo test test-corpus test-godot test-asan test-tsan fuzz coverage lint bench install package clean
.PHONY: dist dist-linux dist-windows dist-npm test-linux test-windows test-npm
.PHONY: test-blender studio test-studio
.NOTPARALLEL:

all:
	@scripts/install-dependencies build
	$(call build,build,,all)

demo:
	@scripts/install-dependencies build
	$(call build,build,,meshkiln make_character make_effect)
	mkdir -p build/demo/model
	build/demo/make_character build/demo/model
	build/meshkiln bake build/demo/model/character.glb --wear build/demo/model/outfit.glb --max-error 0.1% \
	    -o build/demo/bake
	build/demo/make_effect build/demo/effect
	@echo "An effect, with a fluid and sparks: $(CURDIR)/build/demo/effect/geyser.html"
	@echo "Open this page in a browser: $(CURDIR)/build/demo/bake/character.html"

test:
	@scripts/install-dependencies build test
	$(call build,build,-DMESHKILN_TESTS=ON,all)
	$(ctest) build -LE corpus

test-corpus:
	@scripts/install-dependencies build test
	$(call build,build,-DMESHKILN_TESTS=ON,all)
	$(ctest) build -L corpus

test-godot:
	@scripts/install-dependencies build test godot
	$(call build,build,-DMESHKILN_TESTS=ON,meshkiln make_character decode_corners)
	$(PYTHON) -B -m pytest -q -p no:cacheprovider tests/godot

test-blender:
	@scripts/install-dependencies build test
	$(call build,build,-DMESHKILN_TESTS=ON,meshkiln)
	blender=$$(scripts/unpack-blender) && \
	    MESHKILN_BLENDER=$$blender $(PYTHON) -B -m pytest -q -p no:cacheprovider tests/external/test_blender_addon.py

test-asan:
	@scripts/install-dependencies build test sanitize
	$(call build,build/asan,$(CLANG) -DMESHKILN_SANITIZE=address$(comma)undefined,all)
	$(ctest) build/asan -L 'unit|cli'

test-tsan:
	@scripts/install-dependencies build test sanitize
	$(call build,build/tsan,$(CLANG) -DMESHKILN_SANITIZE=thread,threads_test project_test)
	$(ctest) build/tsan -R 'threads_test|project_test'

fuzz:
	@scripts/install-dependencies build test sanitize
	$(call build,build,-DMESHKILN_TESTS=ON,meshkiln write_awkward)
	$(call build,build/fuzz,$(CLANG) -DCMAKE_C_FLAGS=-gline-tables-only \
	    -DMESHKILN_SANITIZE=address$(comma)undefined$(comma)fuzzer-no-link,fuzzer)
	$(PYTHON) -B tests/fuzz/seeds.py build/fuzz/work
	JOBS=$(JOBS) scripts/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

coverage:
	@scripts/install-dependencies build test sanitize
	$(call build,build/coverage,$(CLANG) -DCMAKE_C_FLAGS="-O1 -fprofile-instr-generate -fcoverage-mapping" \
	    -DCMAKE_CXX_FLAGS=-fprofile-instr-generate,all)
	scripts/coverage build/coverage

lint:
	@scripts/install-dependencies build test lint
	cmake -S . -B build -G Ninja --log-level=WARNING -DMESHKILN_TESTS=ON $(CMAKE_FLAGS)
	scripts/lint

bench: dist-npm
	@scripts/install-dependencies build test bench dist
	$(call cross,linux,meshkiln)
	$(call build,build,,meshkiln make_character benchmarks)
	$(PYTHON) -B bench/run.py build

install: all
	cmake --install build --prefix "$(PREFIX)"

package: all
	@scripts/install-dependencies package
	cd build && cpack

dist: studio dist-linux dist-windows dist-npm

dist-linux:
	@scripts/install-dependencies build dist
	$(call cross,linux,dist)

dist-windows:
	@scripts/install-dependencies build dist windows
	$(call cross,windows,dist)

dist-npm:
	@scripts/install-dependencies build dist wasm
	$(call cross,npm,dist)

studio: dist-npm
	@scripts/install-dependencies studio
	$(call build,build,,meshkiln make_character)
	mkdir -p build/studio
	build/demo/make_character build/studio
	node studio/build.js build/npm/package build/studio build/dist/meshkiln-studio.html

test-linux: dist-linux
	@scripts/install-dependencies test
	$(call build,build,-DMESHKILN_TESTS=ON,meshkiln make_character)
	scripts/test-package linux tests/platforms/test_linux.py tests/platforms/test_same_bytes.py

test-windows: dist-windows
	@scripts/install-dependencies test wine
	$(call build,build,-DMESHKILN_TESTS=ON,all)
	scripts/test-package windows -n $(JOBS) tests/platforms/test_windows.py tests/platforms/test_same_bytes.py tests/cli

test-npm: dist-npm
	@scripts/install-dependencies test wasm
	$(call build,build,-DMESHKILN_TESTS=ON,all)
	PYTHONPATH=tests/platforms/npm scripts/test-package npm -p resident -n $(JOBS) \
	    tests/platforms/test_npm.py tests/platforms/test_same_bytes.py tests/cli

test-studio: studio
	@scripts/install-dependencies test firefox
	printf '%s\n' chromium firefox | xvfb-run -a xargs -P $(JOBS) -I {} \
	    env MESHKILN_BROWSER={} node --test --test-reporter=spec tests/studio/studio.test.mjs

clean:
	rm -rf build

comma = ,
