package clients

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/text"
)

// maxAncestors is more than stand between this hook and its client.
const maxAncestors = 6

// geminiIsUnattended reports whether the Gemini CLI that runs this hook shows no
// dialogs. It would then wait for ever for the answer to an ask. Its payload does
// not say, so this goes by its process, as Gemini 0.72.0 itself decides.
func geminiIsUnattended(env host.Env) bool {
	pid := os.Getppid()
	for range maxAncestors {
		parent, argv := processOf(pid)
		if len(argv) == 0 {
			break
		}
		if isGemini(argv) {
			inCI := env.Get("CI") == "true" || env.Get("GITHUB_ACTIONS") == "true"
			attended := hasOption(argv, "-i --prompt-interactive --acp --experimental-acp")
			return !attended && (inCI || hasOption(argv, "-p --prompt") || !hasTerminal(pid))
		}
		pid = parent
	}
	return false
}

func isGemini(argv []string) bool {
	namesIt := func(arg string) bool { return strings.HasPrefix(filepath.Base(arg), "gemini") }
	return namesIt(argv[0]) || strings.HasPrefix(filepath.Base(argv[0]), "node") && slices.ContainsFunc(argv, namesIt)
}

func hasOption(argv []string, options string) bool {
	return slices.ContainsFunc(argv, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return text.Listed(options, name)
	})
}

// processOf returns a process's parent and its arguments, or none if it cannot be seen.
func processOf(pid int) (parent int, argv []string) {
	if runtime.GOOS != "linux" {
		line, _ := exec.Command("ps", "-o", "ppid=", "-o", "args=", "-p", strconv.Itoa(pid)).Output()
		if argv = strings.Fields(string(line)); len(argv) == 0 {
			return 0, nil
		}
		parent, _ = strconv.Atoi(argv[0])
		return parent, argv[1:]
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	_, field, _ := strings.Cut(string(status), "\nPPid:")
	_, _ = fmt.Sscan(field, &parent) // 0 is no process
	return parent, strings.FieldsFunc(string(line), func(r rune) bool { return r == 0 })
}

// hasTerminal is false only if a process's input or output is known to be something else.
func hasTerminal(pid int) bool {
	for descriptor := range 2 {
		file, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", pid, descriptor))
		if err == nil && !strings.HasPrefix(file, "/dev/pts/") && !strings.HasPrefix(file, "/dev/tty") {
			return false
		}
	}
	return true
}
