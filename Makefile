# Every target needs Go. test, demo and bench also need Node.js, and install
# their pinned tools into .tools/.

GOLANGCI_LINT_VERSION := v2.15.0

export CGO_ENABLED := 0

NPM_TOOLS := .tools/npm/node_modules/.package-lock.json
CLAUDE := .tools/npm/node_modules/.bin/claude
GOLANGCI_LINT := .tools/bin/golangci-lint

.PHONY: build test lint demo bench generate

build:
	go build -trimpath -buildvcs=false -ldflags='-s -w' -o libexec/ ./cmd/...
	@grep '"version"' .claude-plugin/plugin.json >libexec/.version

test: build $(NPM_TOOLS)
	LUA_BUILDER_REQUIRE_TOOLS=1 go test -timeout 45m ./...
	$(CLAUDE) plugin validate --strict .

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run ./...

demo: build $(NPM_TOOLS)
	go run ./test/demo

# make bench GROUP=Gate runs only the groups whose names match.
bench: build $(NPM_TOOLS)
	go test ./test/bench -run '^$$' -bench '(?i)$(GROUP)' -benchtime 1x -timeout 30m

# Rewrites every file that is derived from the code.
generate:
	go test $$(git grep -l 'flag.Bool("update"' -- '*_test.go' | sed 's,^,./,; s,/[^/]*$$,,' | sort -u) -update

$(NPM_TOOLS):
	mkdir -p .tools/npm
	cp test/tools/package.json .tools/npm/
	npm install --prefix .tools/npm --no-audit --no-fund

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/.tools/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
