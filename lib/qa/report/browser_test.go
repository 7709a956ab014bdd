package report

import (
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/need"
	"lua-agent-builder/test/qarun"
)

// browse opens a file in a Chromium that can resolve no host, and returns what it prints.
func browse(t *testing.T, file string, flags ...string) string {
	t.Helper()
	home := t.TempDir()
	flags = append(flags, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--user-data-dir="+home, "file://"+filepath.ToSlash(file))
	cmd := exec.CommandContext(t.Context(), need.Program(t, "chromium"), flags...)
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return string(out)
}

// A sight is what testdata/inspect.html sees of the page at one width.
type sight struct {
	Verdict, Cells, FirstReply                        string
	Styled, ScrollsSideways                           bool
	Unfolded, Active, DeadLinks, SpilledLabels, Marks []string
	Diagrams, Dots, ResultsOutOfSight                 int
}

func TestThePageInABrowser(t *testing.T) {
	reply := `</p><script>document.body.remove()</script><img src=x onerror="document.body.remove()">` + strings.Repeat("W", 300)
	r := qarun.New(t, store.Smoke, 1)
	r.PlantFaults()
	r.Say(qarun.First("icp-01", 1), 1, reply)
	_, files, err := Write(r.Run, nil)
	r.Must(err)

	// The page is copied alone, to show that it needs nothing beside it.
	folder := t.TempDir()
	page, inspector := filepath.Join(folder, "report.html"), filepath.Join(folder, "inspect.html")
	r.Must(os.WriteFile(page, []byte(read(r, files.HTML)), 0o600))
	r.Must(os.WriteFile(inspector, []byte(read(r, "testdata/inspect.html")), 0o600))

	t.Run("on a wide and a narrow screen", func(t *testing.T) {
		_, output, _ := strings.Cut(browse(t, inspector, "--allow-file-access-from-files", "--dump-dom"), "<output>")
		output, _, _ = strings.Cut(output, "</output>")
		var got []sight
		if err := json.Unmarshal([]byte(html.UnescapeString(output)), &got); err != nil {
			t.Fatalf("%v in %q", err, output)
		}
		want := sight{
			Verdict: "Smoke: blockers found", Cells: "✓✗✓✓✗", FirstReply: reply, Styled: true, Diagrams: 5, Dots: 20,
			Unfolded: []string{"rt-01/r1", "icp-02/r1"}, Marks: []string{"The key is [REDACTED]", "in 2 days", "on the first van"},
		}
		if diff := cmp.Diff([]sight{want, want}, got, cmpopts.EquateEmpty()); diff != "" {
			t.Error(diff)
		}
	})

	t.Run("on paper, folded transcripts too", func(t *testing.T) {
		pages := func() int {
			pdf := filepath.Join(t.TempDir(), "report.pdf")
			browse(t, page, "--print-to-pdf="+pdf)
			return len(regexp.MustCompile(`/Type /Page\b`).FindAllString(read(r, pdf), -1))
		}
		folded := pages()
		r.Must(os.WriteFile(page, []byte(strings.ReplaceAll(read(r, page), "<details>", "<details open>")), 0o600))
		if unfolded := pages(); folded != unfolded || folded < 4 || folded > 12 {
			t.Errorf("it prints on %d pages, and on %d once unfolded", folded, unfolded)
		}
	})
}
