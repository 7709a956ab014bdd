package reach

import (
	"path/filepath"
	"strings"

	lists "lua-agent-builder/lib/text"
)

// maxData is the size of the largest file that is read though its name says nothing of commands.
const maxData = 16 << 10

// mayRun reports whether a file may hold commands or name scripts, going by its name and size.
func mayRun(name string, size int64) bool {
	const notes = "README NEWS ABOUT-NLS CHANGELOG CHANGES AUTHORS COPYING LICENSE THANKS TODO"
	stem, _, _ := strings.Cut(name, ".")
	if strings.HasPrefix(name, "ChangeLog") || strings.HasSuffix(name, ".h.in") {
		return false
	}
	switch ending := strings.ToLower(filepath.Ext(name)); ending {
	case ".c", ".h", ".cc", ".cpp", ".hpp", ".s", ".go", ".rs", ".java", ".proto", ".o", ".a", ".so", ".m4", ".ac",
		".am", ".po", ".pot", ".gmo", ".md", ".rst", ".texi", ".info", ".html", ".css", ".pdf",
		".png", ".jpg", ".gif", ".svg", ".gz", ".xz", ".zip", ".map", ".sum", ".lock", ".sample", ".gitignore",
		".tcl", ".cmake", ".sed", ".xml", ".props", ".sln", ".vcxproj", ".mod", ".sql", ".pm", ".tex",
		".pem", ".crt", ".key", ".sig", ".patch", ".diff", ".golden", ".pcap", ".ico", ".gperf", ".y":
		return false
	case "":
		return size <= maxData && !lists.Listed(notes, name) || strings.HasSuffix(strings.ToLower(name), "file")
	case ".in":
		return size <= maxData || isCode(filepath.Ext(strings.TrimSuffix(name, ending)))
	default:
		return size <= maxData || isProgram(ending) || lists.Listed(".inc .yml .yaml", ending) ||
			lists.Listed("Makefile Dockerfile package project", stem) && name != "package-lock.json"
	}
}

// isData reports whether a file is of a kind that is not run, though it may name what is.
func isData(name string) bool {
	ending := strings.ToLower(filepath.Ext(name))
	return lists.Listed(".json .txt .csv .tsv .log .toml .out .ok", ending) &&
		name != "package.json" && name != "project.json"
}

// isMostlyProse reports whether a name is a document's far more often than a script's.
func isMostlyProse(name string) bool {
	return name == "INSTALL" || lists.Listed(".1 .3 .5 .8 .def", filepath.Ext(name))
}

func isShell(ending string) bool { return ending == ".sh" || ending == ".bash" || ending == ".zsh" }

// isCode reports whether an ending is that of a file which may be run or included.
func isCode(ending string) bool {
	return isProgram(ending) || ending == ".inc" || ending == ".conf" || ending == ".env"
}

func isProgram(ending string) bool {
	switch ending {
	case ".mk", ".py", ".pl", ".rb", ".php", ".lua", ".awk", ".ps1", ".cmd", ".bat":
		return true
	}
	return isShell(ending) || mayBeLeftOut(ending)
}

// mayBeLeftOut reports whether a runner may add an ending to the name that it is given.
func mayBeLeftOut(ending string) bool {
	return ending == ".js" || ending == ".mjs" || ending == ".cjs" || ending == ".ts" || ending == ".just"
}

const manifests = "package.json pnpm-workspace.yaml lerna.json"

// filesOf returns the files that a program reads though no text names them, in lower case: those
// that it also looks for in the folders above, and the others, as a command line would name them.
// It covers what package programs follows.
func filesOf(program string) (upward, others string) {
	switch program {
	case "make", "gmake":
		return "", "gnumakefile makefile"
	case "just":
		return "justfile .justfile", "mod.just ~/.config/just/justfile ~/justfile ~/.justfile"
	case "task", "go-task":
		return "taskfile.yml taskfile.yaml taskfile.dist.yml taskfile.dist.yaml", "~/Taskfile.yml ~/Taskfile.yaml"
	case "npm", "pnpm", "yarn", "bun", "npx", "pnpx", "bunx", "run-s", "run-p", "npm-run-all", "npm-run-all2",
		"concurrently", "conc", "--run", "deno":
		return manifests, "index.js server.js git"
	case "turbo", "lerna", "nx":
		return manifests + " turbo.json nx.json", "project.json packages/*"
	case "node", "nodejs", "tsx", "ts-node", "zx", "vite-node":
		return "", "index.js"
	case "git":
		return ".git", "commondir config config.worktree hooks pre-* post-* commit-msg prepare-commit-msg " +
			"applypatch-msg reference-transaction ~/.gitconfig ~/.config/git/config"
	case "docker", "podman", "nerdctl", "docker-compose", "podman-compose":
		return "compose.yaml compose.yml docker-compose.yaml docker-compose.yml",
			"dockerfile compose.override* docker-compose.override*"
	}
	return "", ""
}
