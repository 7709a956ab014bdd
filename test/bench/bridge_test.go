package bench

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"lua-agent-builder/test/need"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// luaServer starts the vulcan-lua server, and returns a maker of subjects. Each
// times one call, with the start of its child, whose report must have want.
func luaServer(b *testing.B) func(name, code string, timeout time.Duration, want string) subject {
	b.Helper()
	server := exec.Command(inRepo(b, "libexec/lua-mcp"), "vulcan-lua")
	server.Dir, server.Env = b.TempDir(), []string{"HOME=" + b.TempDir()}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(b.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { session.Close() })
	return func(name, code string, timeout time.Duration, want string) subject {
		input := struct {
			Code    string `json:"code"`
			Timeout int64  `json:"timeout_ms"`
		}{code, timeout.Milliseconds()}
		return subject{name, func() (time.Duration, error) {
			start := time.Now()
			reply, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: "vulcan-lua-run", Arguments: input})
			took := time.Since(start)
			if err != nil {
				return 0, err
			}
			if text := reply.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, want) {
				return 0, fmt.Errorf("want %q, got %.500s", want, text)
			}
			return took, nil
		}}
	}
}

func BenchmarkBridgeTrivial(b *testing.B) {
	t := measure(b, 101,
		process{argv: []string{onPath(b, "node"), "-e", "0"}}.named(b, "node -e 0"),
		luaServer(b)("a trivial task", "return 6 * 7", time.Minute, "\n42\n"),
		process{argv: []string{inRepo(b, "libexec/lua-builder"), "run", "--code", "return 6 * 7"}, want: "\n42\n"}.named(b, "lua-builder run"))
	report(b, t[1], t[0], atMost(1))
	report(b, t[2], t[0], atMost(1))
}

func BenchmarkBridgeStrings(b *testing.B) {
	reference, task := onPath(b, "lua5.1"), luaServer(b)
	const text = `local text = ("order 10452 failed after 37 ms, retrying\n"):rep(bytes / 41) `
	for _, work := range []struct{ name, code string }{
		{"gsub", text + `local out, n = text:gsub("%w+", "<%0>") print(#out, n)`},
		{"gsub by a function", text + `local out, n = text:gsub("%a+", function(word) return word:upper() end) print(#out, n)`},
		{"gmatch", text + `local seen = {} for word in text:gmatch("%a+") do seen[word] = (seen[word] or 0) + 1 end print(seen.order, seen.ms)`},
		{"format", `local rows = {} for i = 1, bytes / 32 do rows[#rows + 1] = ("%8d|%-10s|%11.2f"):format(i, "item", i / 7) end print(#table.concat(rows, "\n"))`},
	} {
		// Ours must print what lua5.1 does.
		sized := func(megabytes int) (ours, theirs subject) {
			code := fmt.Sprintf("local bytes = %de6 %s", megabytes, work.code)
			want, err := exec.Command(reference, "-e", code).Output()
			if err != nil {
				b.Fatal(err)
			}
			return task(fmt.Sprintf("%s, %d MB", work.name, megabytes), code, time.Minute, "\n"+string(want)),
				process{argv: []string{reference, "-e", code}, want: string(want)}.named(b, "lua5.1")
		}
		small, smallReference := sized(1)
		large, largeReference := sized(10)
		t := measure(b, 5, small, smallReference, large, largeReference)
		report(b, t[0], t[1], atMost(3))
		report(b, t[2], t[3], atMost(3))
		report(b, t[2], t[0], atMost(12))
	}
}

// Each program prints a checksum. Stock gopher-lua has no JSON, so it does not run json.lua.
func BenchmarkBridgePrograms(b *testing.B) {
	dir, err := filepath.Abs(filepath.Join("testdata", "lua"))
	if err != nil {
		b.Fatal(err)
	}
	checksums, err := os.ReadFile(filepath.Join(dir, "checksums.tsv"))
	if err != nil {
		b.Fatal(err)
	}
	reference, stock := onPath(b, "lua5.1"), filepath.Join(b.TempDir(), "stock")
	need.LuaLibrary(b, "cjson")
	if output, err := exec.Command("go", "build", "-o", stock, "./stock").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	var ours, theirs []time.Duration
	for line := range strings.Lines(string(checksums)) {
		file, checksum, _ := strings.Cut(line, "\t")
		run := func(name string, argv ...string) subject {
			return process{argv: append(argv, file), dir: dir, want: checksum, cpu: true}.named(b, name)
		}
		subjects := []subject{run(file+", CPU", inRepo(b, "libexec/lua-builder"), "run"), run("lua5.1", reference)}
		if file != "json.lua" {
			subjects = append(subjects, onceIfSlow(run("stock gopher-lua", stock)))
		}
		t := measure(b, 5, subjects...)
		report(b, t[0], t[1], noTarget)
		if len(t) > 2 {
			report(b, t[0], t[2], atMost(1.25))
		}
		ours, theirs = append(ours, t[0].median), append(theirs, t[1].median)
	}
	report(b, timing{"geometric mean, CPU", geometricMean(ours)}, timing{"lua5.1", geometricMean(theirs)}, atMost(3))
}

// onceIfSlow repeats no run of several seconds. Stock gopher-lua's gsub is quadratic, and needs nearly a minute.
func onceIfSlow(s subject) subject {
	var took time.Duration
	return subject{s.name, func() (_ time.Duration, err error) {
		if took < 3*time.Second {
			took, err = s.once()
		}
		return took, err
	}}
}

func geometricMean(times []time.Duration) time.Duration {
	var logs float64
	for _, t := range times {
		logs += math.Log(float64(t))
	}
	return time.Duration(math.Exp(logs / float64(len(times))))
}

// With a deadline of one second, twice the deadline is one second late.
func BenchmarkBridgeRunaways(b *testing.B) {
	cases, err := os.ReadFile(filepath.Join("..", "..", "lib", "bridge", "worker", "testdata", "lua-runaway.jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	task, slowest := luaServer(b), timing{}
	for line := range strings.Lines(string(cases)) {
		var c struct{ Name, Code string }
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			b.Fatal(err)
		}
		t := measure(b, 1, task("the slowest to end, "+c.Name, c.Code, time.Second, "# Runtime Execution"), task("the next call", "return 6 * 7", time.Minute, "\n42\n"))
		if t[0].median > slowest.median {
			slowest = t[0]
		}
	}
	report(b, slowest, timing{"its deadline", time.Second}, atMost(2))
}
