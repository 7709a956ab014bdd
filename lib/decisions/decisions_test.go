package decisions

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestVersionOneOpensWholePastADamagedLine(t *testing.T) {
	dir := t.TempDir()
	const line = `{"version":1,"time":"2026-01-02T03:04:05Z","project":"/p","tool":"Bash","decision":"deny",` +
		`"rule":"DEPLOY_DENIED_BARE","command":"lua deploy all","route":["npm run ship"]}`
	if err := os.WriteFile(filepath.Join(dir, currentName), []byte("{\"version\":1,\"ti\n\n"+line+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	got, damaged, err := Read(dir)
	want := []Entry{{1, time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), "/p", "Bash", "deny", "DEPLOY_DENIED_BARE", "lua deploy all", []string{"npm run ship"}}}
	if diff := cmp.Diff(want, got); diff != "" || damaged != 1 || err != nil {
		t.Errorf("%d damaged, %v\n%s", damaged, err, diff)
	}
}

func TestParallelWritersLoseNothingAcrossARotation(t *testing.T) {
	const writers, each = 8, 100
	dir, padding := t.TempDir(), strings.Repeat("x", 800)
	var wg sync.WaitGroup
	for range writers {
		wg.Go(func() {
			for range each {
				if err := Append(dir, Entry{Command: padding}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	if entries, damaged, err := Read(dir); len(entries) != writers*each || damaged != 0 || err != nil {
		t.Errorf("%d entries, %d damaged, %v", len(entries), damaged, err)
	}
}

func TestTheLogIsBoundedAndKeepsTheNewest(t *testing.T) {
	const count, size = 500, 10_000
	dir := t.TempDir()
	for i := range count {
		if err := Append(dir, Entry{Rule: strconv.Itoa(i), Command: strings.Repeat("x", size)}); err != nil {
			t.Fatal(err)
		}
	}
	entries, _, err := Read(dir)
	if err != nil || len(entries) > 2*(maxBytes/size+1) || entries[len(entries)-1].Rule != strconv.Itoa(count-1) {
		t.Errorf("%d entries, %v", len(entries), err)
	}
}

// Release 0.1.0 wrote the fixture.
func TestTheLogOfTheFirstReleaseOpensWholeAndGrows(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/0.1.0")); err != nil {
		t.Fatal(err)
	}
	entry := func(tool, decision, rule, command string, route ...string) Entry {
		return Entry{1, time.Date(2026, 12, 31, 0, 13, 52, 0, time.UTC), "/home/me/shop", tool, decision, rule, command, route}
	}
	want := []Entry{
		entry("Bash", "deny", "DEPLOY_DENIED_BARE", "lua version promote", "npm run ship"),
		entry("Bash", "ask", "CHANGE_CONFIRM", "lua push all --force"),
		entry("Read", "deny", "SECRET_FILE_DENIED", ".env.device"),
		entry("Bash", "ask", "NEW", "added now"),
	}
	if err := Append(dir, want[3]); err != nil {
		t.Fatal(err)
	}
	got, damaged, err := Read(dir)
	if diff := cmp.Diff(want, got); diff != "" || damaged > 0 || err != nil {
		t.Errorf("%d damaged, %v (-want +got):\n%s", damaged, err, diff)
	}
}
