package clients

import (
	"flag"
	"os"
	"testing"

	"lua-agent-builder/test/rig"
)

var useReal = flag.Bool("real", false, "run the real clients, which `make test-clients` installs")

// sharedCache spares each test the unpacking of Copilot, which takes most of a run.
var sharedCache string

func TestMain(m *testing.M) {
	if flag.Parse(); !*useReal {
		m.Run()
		return
	}
	if status, ran := rerunOnLoopback(); ran {
		os.Exit(status)
	}
	var err error
	if sharedCache, err = os.MkdirTemp("", "client-cache-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(sharedCache)
	rig.Main(m)
}
