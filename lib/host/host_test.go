package host_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestVariablesAndFolders(t *testing.T) {
	env := host.Env{"A=1", "AB=2", "A=3=4", "EMPTY=", "HOME=/h", "XDG_CACHE_HOME=/c", "XDG_STATE_HOME=relative"}
	got := []string{env.Get("A"), env.Get("B"), env.With("A=5").Get("A"), env.StateDir(), env.CacheDir(), host.Env{}.StateDir()}
	want := []string{"3=4", "", "5", "/h/.local/state/lua-agent-builder", "/c/lua-agent-builder", ""}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if _, set := env.Lookup("EMPTY"); !set {
		t.Error("an empty variable is not set")
	}
}

func TestResolveSaysWhereAWriteWouldLand(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.MkdirAll(root+"/real/deep", 0o700))
	for name, target := range map[string]string{
		"link": "real/deep", "dangling": "link/../new/file", "twice": root + "/dangling", "loop": "loop",
	} {
		must(t, os.Symlink(target, filepath.Join(root, name)))
	}
	const unknown = ""
	for path, want := range map[string]string{
		"link":                    "real/deep",
		"link/a/b/":               "real/deep/a/b",
		"link/../a":               "real/a",
		"missing/../link/a":       "real/deep/a",
		"dangling":                "real/new/file",
		"twice/below":             "real/new/file/below",
		"loop/a":                  unknown,
		strings.Repeat("a/", 300): unknown,
	} {
		resolved, err := host.Resolve(root + "/" + path)
		if got, _ := host.Within(root, resolved); got != want || (err != nil) != (want == unknown) {
			t.Errorf("%s leads to %q, %v; want %q", path, got, err, want)
		}
	}
}

func TestWithin(t *testing.T) {
	for path, want := range map[string]string{"/p": ".", "/p/a/b": "a/b", "/p2": "", "/p/../q": "", "/": ""} {
		if got, ok := host.Within("/p", path); got != want || ok != (want != "") {
			t.Errorf("%s is %q, %v; want %q", path, got, ok, want)
		}
	}
}

func TestFilesAreBoundedAndKeepTheirPermissions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	must(t, host.WriteFile(path, []byte("first"), host.Shared))
	must(t, host.WriteFile(path, []byte("\uFEFFsecond"), host.Private))
	if info, _ := os.Stat(path); info.Mode() != host.Shared {
		t.Errorf("the permissions are %v", info.Mode())
	}
	if data, err := host.ReadFile(path, 9); string(data) != "second" {
		t.Errorf("read %q, %v", data, err)
	}
	if _, err := host.ReadFile(path, 8); !errors.Is(err, host.ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
	if _, err := host.ReadFile(os.DevNull, 8); fault.CodeOf(err) != fault.BadFile {
		t.Errorf("a device: %v", err)
	}
}

func TestWithoutAHomeNothingIsWrittenIntoTheProject(t *testing.T) {
	t.Chdir(t.TempDir())
	file := host.Stored[struct{}]{Path: filepath.Join(host.Env{}.StateDir(), "deploys", "a.json"), Version: 1}
	for _, err := range []error{file.Save(struct{}{}), file.Update(t.Context(), func(*struct{}) {})} {
		if fault.CodeOf(err) != fault.NoHome {
			t.Errorf("got %v", err)
		}
	}
	if entries, _ := os.ReadDir("."); len(entries) > 0 {
		t.Errorf("wrote %v", entries)
	}
}

func TestStoredFiles(t *testing.T) {
	type counter struct{ N int }
	file := host.Stored[counter]{Path: filepath.Join(t.TempDir(), "a.json"), Version: 2}
	if _, err := file.Load(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			if err := file.Update(t.Context(), func(c *counter) { c.N++ }); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if data, _ := os.ReadFile(file.Path); string(data) != `{"version":2,"N":8}` {
		t.Errorf("after 8 updates it holds %s", data)
	}
	for content, want := range map[string]fault.Code{
		`{"version":1,"N":1}`: "", `{"version":3,"N":[]}`: fault.NewerFormat, `{"N":1}`: fault.BadFile, `{"version":2,"N`: fault.BadFile,
	} {
		must(t, os.WriteFile(file.Path, []byte(content), 0o600))
		if err := file.Update(t.Context(), func(*counter) {}); fault.CodeOf(err) != want {
			t.Errorf("%s: %v, want %q", content, err, want)
		}
		if after, _ := os.ReadFile(file.Path); want != "" && string(after) != content {
			t.Errorf("%s was replaced by %s", content, after)
		}
	}
}

func TestALockHasOneHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.lock")
	unlock, err := host.Lock(t.Context(), path, 0)
	must(t, err)
	if _, err := host.Lock(t.Context(), path, 0); fault.CodeOf(err) != fault.Busy {
		t.Errorf("while it is held: %v", err)
	}
	unlock()
	unlock, err = host.Lock(t.Context(), path, 0)
	must(t, err)
	unlock()
}

func TestAResolverAgreesWithResolve(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("skipped: this test makes symbolic links")
	}
	dir := t.TempDir()
	err := errors.Join(os.MkdirAll(dir+"/a/b", 0o755), os.Symlink("a/b", dir+"/link"), os.Symlink("new", dir+"/dangling"))
	if err != nil {
		t.Fatal(err)
	}
	var r host.Resolver
	for _, name := range []string{"a/b", "link", "link/", "link/..", "link/../x", "link/./y/z", "dangling", "dangling/x", "a//b"} {
		if want, err := host.Resolve(dir + "/" + name); err != nil || r.Resolved(dir+"/"+name) != want {
			t.Errorf("%s: got %s, want %s, %v", name, r.Resolved(dir+"/"+name), want, err)
		}
	}
}
