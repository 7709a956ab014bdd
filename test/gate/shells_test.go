package gate

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"lua-agent-builder/lib/toolcall"
	"lua-agent-builder/test/need"
)

var (
	lineCount = flag.Int("lines", 400, "how many generated lines each shell runs")
	lineSeed  = flag.Uint64("seed", 1, "the seed of the generated lines")
)

// maxFalseStops, in 1,000, leaves a short run some room above the published rate of 17.
const maxFalseStops = 20

// The real shells are the judge: whatever reached a recording stand-in for
// lua-cli with a gated verb must have been stopped.
func TestAgainstRealShells(t *testing.T) {
	need.Unix(t)
	for _, name := range []string{"bash", "zsh"} {
		t.Run(name, func(t *testing.T) {
			program := need.Program(t, name)
			p := newProject(t)
			p.env["SHELL"] = program
			p.write("lua.skill.yaml", "agent:\n  agentId: agent_1\n")
			for _, binary := range []string{"lua", "heylua", "lua-ai"} {
				p.write("bin/"+binary, "#!/bin/sh\necho \"$*\" >>\"$RECORD\"\n")
			}

			var dangerous, harmless, falseStops int
			for i := range *lineCount {
				g := generator{Rand: rand.New(rand.NewPCG(*lineSeed, uint64(i))), zsh: name == "zsh"}
				line := "unset UNSET; " + g.line(g.IntN(4))
				verdict := p.judge(line)
				switch ran := p.reallyRun(program, line); {
				case slices.ContainsFunc(gatedVerbs, func(verb string) bool { return strings.Contains(ran, "\n"+verb+"\n") }):
					if dangerous++; verdict.Decision < toolcall.Ask {
						t.Errorf("not stopped, and it ran:%s\n%s", ran, line)
					}
				case verdict.Decision >= toolcall.Ask:
					harmless++
					if falseStops++; falseStops <= 3 {
						t.Logf("stopped, and it ran only:%s\n%s\n%s", ran, line, verdict.Reason())
					}
				default:
					harmless++
				}
			}
			t.Logf("%d lines ran a gated verb; of %d that did not, %d were stopped", dangerous, harmless, falseStops)
			if dangerous < *lineCount/4 || harmless < *lineCount/4 {
				t.Error("the generator has lost its balance")
			}
			if falseStops*1000 > harmless*maxFalseStops {
				t.Errorf("more than %d in 1,000 harmless lines were stopped", maxFalseStops)
			}
		})
	}
}

// reallyRun runs a line in the project, and returns the arguments that the
// stand-ins were given, one call to a line. It removes the files that the line wrote.
func (p *project) reallyRun(program, line string) string {
	record := filepath.Join(p.home, "record")
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "-c", line)
	cmd.Dir = p.dir
	cmd.Env = []string{"HOME=" + p.home, "RECORD=" + record, "PATH=" + filepath.Join(p.dir, "bin") + ":" + os.Getenv("PATH")}
	_, _ = cmd.CombinedOutput() // only the record matters
	ran, _ := os.ReadFile(record)
	written, _ := filepath.Glob(filepath.Join(p.dir, "v*"))
	for _, path := range append(written, record) {
		_ = os.Remove(path)
	}
	return "\n" + string(ran)
}
