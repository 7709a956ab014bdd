// Package e2e tests the built plugin with the real Claude Code and the real
// lua-cli. Each file is one topic.
package e2e

import (
	"testing"

	"lua-agent-builder/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
