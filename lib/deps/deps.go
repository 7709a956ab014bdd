//go:build deps

// Package deps keeps the chosen libraries in go.mod until the packages that import them exist.
package deps

import (
	_ "github.com/aymanbagabas/go-udiff"
	_ "github.com/cenkalti/backoff/v5"
	_ "github.com/gofrs/flock"
	_ "github.com/google/go-cmp/cmp"
	_ "github.com/joho/godotenv"
	_ "github.com/modelcontextprotocol/go-sdk/mcp"
	_ "github.com/natefinch/atomic"
	_ "github.com/rogpeppe/go-internal/testscript"
	_ "github.com/spf13/cobra"
	_ "github.com/tidwall/gjson"
	_ "github.com/tidwall/pretty"
	_ "github.com/tidwall/sjson"
	_ "github.com/yuin/goldmark"
	_ "github.com/yuin/gopher-lua"
	_ "go.yaml.in/yaml/v3"
	_ "golang.org/x/mod/semver"
	_ "golang.org/x/sync/errgroup"
	_ "golang.org/x/sys/unix"
	_ "golang.org/x/text/encoding/unicode"
	_ "mvdan.cc/sh/v3/syntax"
	_ "pgregory.net/rapid"
)
