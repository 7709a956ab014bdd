# Every target needs Go. test, demo, bench and dist also need Node.js. Each
# target installs its own pinned tools into .tools/.

GOLANGCI_LINT := .tools/github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0/golangci-lint
ACTIONLINT := .tools/github.com/rhysd/actionlint/cmd/actionlint@v1.7.12/actionlint
GORELEASER := .tools/github.com/goreleaser/goreleaser/v2@v2.17.0/goreleaser
PINNED_CLAUDE := .tools/npm/node_modules/.bin/claude

VERSION := $(shell sed -n 's/^ *"version": "\(.*\)",$$/\1/p' .claude-plugin/plugin.json)
PACK := go run ./tools/pack

export CGO_ENABLED := 0
# With the same flags everywhere, every target shares one set of compiled packages.
export GOFLAGS += -trimpath -buildvcs=false

.PHONY: build install uninstall test test-clients lint demo bench generate validate dist tag clean npm-tools runners

# Every build links with these. Besides stripping, they turn off what Go's runtime starts
# for profiles and for a changing number of cores, which is 3% of a hook's time.
export LINK_FLAGS := $(shell cat hooks/first-use/link-flags)

# The linker maps its output, which Linux then caches in small pages. A copy
# made in large writes starts about a tenth faster.
build:
	go build -ldflags='$(LINK_FLAGS)' -o libexec/ ./cmd/...
	@cd libexec && for file in *; do \
		dd if="$$file" of=.copy bs=8192k 2>/dev/null && chmod +x .copy && mv -f .copy "$$file" || exit; \
	done
	@grep '"version"' .claude-plugin/plugin.json >libexec/.version

# Both use the claude on the PATH, or the one that CLAUDE names.
install: build
	@sh tools/install.sh install

uninstall:
	@sh tools/install.sh uninstall

# The longest package starts first, so that the others run beside it.
test: build validate packages-sdks runners packages-routes
	LUA_BUILDER_REQUIRE_TOOLS=1 go test -timeout 45m ./test/e2e ./...

# The guards in the real Copilot CLI, Gemini CLI and Codex, which take 700 MB.
# The tests have no network, so the build comes first: it fetches the modules.
test-clients: build npm-tools packages-clients
	LUA_BUILDER_REQUIRE_TOOLS=1 go test -timeout 45m -count 1 -parallel 2 ./test/clients -real

lint: $(GOLANGCI_LINT) $(ACTIONLINT)
	$(GOLANGCI_LINT) run ./...
	$(ACTIONLINT) .github/workflows/*.yml docs/github-workflow.yml
	GOOS=darwin go vet ./...
	GOOS=windows go vet ./...

demo: build npm-tools
	go run ./test/demo

# make bench GROUP=Gate runs only the groups whose names match.
bench: build npm-tools
	go test ./test/bench -run '^$$' -bench '(?i)$(GROUP)' -benchtime 1x -timeout 30m

# Rewrites every file that is derived from the code.
generate:
	go test $$(git grep -l 'flag.Bool("update"' -- '*_test.go' | sed 's,^,./,; s,/[^/]*$$,,' | sort -u) -update

validate: npm-tools
	$(PACK) validate
	CLAUDE_CONFIG_DIR="$(CURDIR)/.tools/claude" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_AUTOUPDATER=1 \
		$(PINNED_CLAUDE) plugin validate --strict .

# make dist BASE_URL=https://... also writes a marketplace file for each archive.
# A zip records local time, and holds the executables in the order they were
# finished, so TZ and --parallelism keep it reproducible.
dist: validate $(GORELEASER)
	rm -rf .stage
	for os in linux darwin windows; do \
		$(PACK) files $$os .stage/$$os && $(PACK) licenses $$os .stage/$$os || exit; \
	done
	VERSION=$(VERSION) TZ=UTC $(GORELEASER) release --snapshot --clean --parallelism 1
	rm -rf .stage dist/*/
	$(if $(BASE_URL),$(PACK) marketplaces '$(BASE_URL)' dist)

tag: validate
	@test -z "$$(git status --porcelain)" || { echo 'Commit your changes first.' >&2; exit 1; }
	git tag -a v$(VERSION) -m 'Release $(VERSION)'
	@echo 'To publish it: git push origin v$(VERSION)'

clean:
	rm -rf libexec dist .stage

npm-tools:
	@cmp -s test/tools/package.json .tools/npm/package.json && test -x $(PINNED_CLAUDE) || { \
		mkdir -p .tools/npm && cp test/tools/package*.json .tools/npm/ && \
		npm ci --prefix .tools/npm --no-audit --no-fund || { rm -f .tools/npm/package.json; exit 1; }; \
	}

# packages-NAME installs test/tools/NAME/package.json into .tools/NAME, and runs none of its scripts.
packages-%:
	@cmp -s test/tools/$*/package.json .tools/$*/package.json || { \
		mkdir -p .tools/$* && cp test/tools/$*/package*.json .tools/$*/ && \
		(cd .tools/$* && npm ci --ignore-scripts --no-audit --no-fund) || { rm -f .tools/$*/package.json; exit 1; }; \
	}

# The real programs that judge the gate. Those from conda-forge need micromamba;
# without it, the tests take the ones on the PATH.
runners: packages-runners
	@cmp -s test/tools/runners/conda.txt .tools/conda/conda.txt || ! command -v micromamba >/dev/null || { \
		rm -rf .tools/conda && \
		micromamba create -qy -p "$$(cd .tools && pwd -P)/conda" -c conda-forge -f test/tools/runners/conda.txt && \
		cp test/tools/runners/conda.txt .tools/conda/; \
	}

# A Go tool's folder is named for its package and version, so a new pin installs anew.
$(GOLANGCI_LINT) $(ACTIONLINT) $(GORELEASER):
	GOBIN="$(CURDIR)/$(@D)" go install $(patsubst .tools/%,%,$(@D))
