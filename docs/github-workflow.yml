# Tests and reviews a Lua agent on each pull request, and releases it from main once a person approves.
# Save it as .github/workflows/lua-agent.yml. deploy.md lists what to set up.
name: Lua agent

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  AGENT_DIR: .
  SUITE: qa/regressions.yaml
  LUA_CLI_VERSION: 3.37.0

defaults:
  run:
    shell: bash

jobs:
  test:
    # A pull request from a fork gets no secrets.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    # An agent has one sandbox, and one newest version of each primitive.
    concurrency: lua-agent-test
    permissions:
      contents: read
      pull-requests: write
    outputs:
      version: ${{ steps.stage.outputs.version }}
      changes: ${{ steps.stage.outputs.changes }}
    steps:
      - &checkout
        uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the review needs the commit that is live
          persist-credentials: false
      - &node
        uses: actions/setup-node@v5
        with:
          node-version: 22
      - &install
        name: Install
        env:
          URL: ${{ vars.LUA_BUILDER_URL }}
          SHA256: ${{ vars.LUA_BUILDER_SHA256 }}
        run: |
          npm install --global "lua-cli@$LUA_CLI_VERSION"
          npm ci --prefix "$AGENT_DIR"
          cd "$RUNNER_TEMP"
          curl --fail --silent --show-error --location --output lua-builder.zip "$URL"
          echo "$SHA256  lua-builder.zip" | sha256sum --check
          unzip -q lua-builder.zip -d lua-builder
          echo "$RUNNER_TEMP/lua-builder/bin" >> "$GITHUB_PATH"

      - name: Run the suite
        env: &key
          LUA_API_KEY: ${{ secrets.LUA_API_KEY }}
        run: lua-builder -C "$AGENT_DIR" qa run "$SUITE"

      - name: Review
        if: github.event_name == 'pull_request'
        env: *key
        run: lua-builder -C "$AGENT_DIR" deploy diff --markdown | tee "$RUNNER_TEMP/review.md" >> "$GITHUB_STEP_SUMMARY"

      - name: Comment
        if: github.event_name == 'pull_request'
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/review.md"

      - name: Stage
        id: stage
        if: github.event_name == 'push'
        env: *key
        run: |
          plan=$(lua-builder -C "$AGENT_DIR" deploy prepare agent-version --json --markdown)
          jq -r .markdown <<< "$plan" >> "$GITHUB_STEP_SUMMARY"
          jq -r '"version=\(first(.changes[] | select(.kind == "agent-version").to) // "")", "changes=\(.changes | tojson)"' \
            <<< "$plan" >> "$GITHUB_OUTPUT"

  release:
    needs: test
    if: needs.test.outputs.version != ''
    runs-on: ubuntu-latest
    # Its required reviewers are the approval. They read the summary of the job above.
    environment: production
    concurrency: lua-agent-release
    steps:
      - *checkout
      - *node
      - *install
      - name: Release
        env:
          LUA_API_KEY: ${{ secrets.LUA_API_KEY }}
          VERSION: ${{ needs.test.outputs.version }}
          APPROVED: ${{ needs.test.outputs.changes }}
        run: |
          cd "$AGENT_DIR"
          changes=$(lua-builder deploy prepare agent-version "$VERSION" --json | jq -c .changes)
          if [ "$changes" != "$APPROVED" ]; then
            echo "Production has changed since the review, so nothing was released. Run all jobs again."
            exit 1
          fi
          lua version promote "$VERSION"
          lua-builder deploy verify agent-version "$VERSION" | tee -a "$GITHUB_STEP_SUMMARY"
