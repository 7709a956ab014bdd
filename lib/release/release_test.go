package release_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/release"
)

func TestManifestsAgreeWithTheCode(t *testing.T) {
	loaded, err := os.ReadFile("../../.claude-plugin/plugin.json")
	if err != nil {
		t.Fatal(err)
	}
	copied, err := os.ReadFile("../../plugin.json")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(loaded), string(copied)); diff != "" {
		t.Errorf("the manifests differ (-.claude-plugin/plugin.json +plugin.json):\n%s", diff)
	}
	var manifest struct{ Name, Version string }
	if err := json.Unmarshal(loaded, &manifest); err != nil {
		t.Fatal(err)
	}
	if manifest.Name != release.Name || manifest.Version != release.Version {
		t.Errorf("the manifest is of %s %s, the code of %s %s", manifest.Name, manifest.Version, release.Name, release.Version)
	}
}
