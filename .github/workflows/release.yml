name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check-tag:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - name: Refuse a tag that differs from the manifest's version
        run: go run ./tools/pack validate && go run ./tools/pack check-tag "$GITHUB_REF_NAME"

  test:
    needs: check-tag
    uses: ./.github/workflows/test.yml

  publish:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: make dist BASE_URL="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - name: Install the archive in the real client
        run: go test ./test/e2e -run TestInstallFromZip -archive "$PWD/dist/lua-agent-builder-$GITHUB_REF_NAME-linux-amd64.zip"
        env:
          LUA_BUILDER_REQUIRE_TOOLS: "1"
      - name: Publish
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*.zip dist/*-checksums.txt dist/marketplace-*.json
        env:
          GH_TOKEN: ${{ github.token }}
