package shell

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/shell/document"
)

// realFiles is what the analysis has learnt of the real file system, which it asks once.
type realFiles struct {
	infos     map[string]fs.FileInfo
	links     host.Resolver
	listings  map[string][]string
	texts     map[string]Word
	documents map[string]*document.Node
	// run holds the files whose text says what will run.
	run map[string]bool
	// filesRead counts the texts that are known.
	filesRead     int
	foldersListed int
}

func newRealFiles() realFiles {
	return realFiles{
		infos: map[string]fs.FileInfo{}, listings: map[string][]string{}, run: map[string]bool{},
		texts: map[string]Word{}, documents: map[string]*document.Node{},
	}
}

// stat returns nil for a path that leads nowhere.
func (f *realFiles) stat(path string) fs.FileInfo {
	if info, ok := f.infos[path]; ok || strings.Contains(path, hole) {
		return info
	}
	f.infos[path], _ = os.Stat(path)
	return f.infos[path]
}

func (f *realFiles) isRegular(path string) bool {
	info := f.stat(path)
	return info != nil && info.Mode().IsRegular()
}

func (f *realFiles) isDir(path string) bool {
	info := f.stat(path)
	return info != nil && info.IsDir()
}

// isSpecial reports whether a path is a FIFO, a device or a socket.
func (f *realFiles) isSpecial(path string) bool {
	return f.stat(path) != nil && !f.isRegular(path) && !f.isDir(path) && path != os.DevNull
}

// isSmall reports whether a file is of the size of a launcher script.
func (f *realFiles) isSmall(path string) bool {
	return f.isRegular(path) && f.stat(path).Size() <= 64<<10
}

// listing returns the names in a folder, in order, or one more than a glob looks at.
func (f *realFiles) listing(dir string) []string {
	names, ok := f.listings[dir]
	if ok || !f.isDir(dir) { // opening a FIFO would block
		return names
	}
	if folder, err := os.Open(dir); err == nil {
		names, _ = folder.Readdirnames(maxEntries + 1) // a folder that cannot be listed matches nothing
		folder.Close()
		slices.Sort(names)
	}
	f.listings[dir] = names
	return names
}

// realText reads a regular file: opening a FIFO or a device could block, or
// take what the command was to get. The text of a binary file is unknown.
func (w *walker) realText(path string) Word {
	text, seen := w.texts[path]
	if !seen {
		if len(w.texts) == maxFiles {
			panic(limit{why: "it reads too many files", extent: endsAnalysis, blind: true})
		}
		w.stopIfQuiet()
		if text = unknownText(); w.isRegular(path) {
			text = readText(path, w.stat(path).Size())
		}
		if w.texts[path] = text; text.Known() {
			w.Observer.File(w.describe(nil, Inert), FileUse{Lit(path), Consulted})
			w.filesRead++
		}
	}
	w.size = max(w.size, len(text.text))
	return text
}

func readText(path string, size int64) Word {
	const (
		sniff = 4 << 10
		// maxScan is how much of an oversized file is searched for what matters.
		maxScan = 32 << 20
	)
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // otherwise Go sets and clears that flag
	if err != nil {
		return unknownText()
	}
	defer f.Close()
	head := make([]byte, min(size, sniff))
	n, _ := io.ReadFull(f, head) // what was read before an error still counts
	if isBinary(head[:n]) {
		return unknownText()
	}
	var all strings.Builder
	all.Grow(int(min(size, maxScan)))
	if all.Write(head[:n]); size > sniff {
		_, _ = io.CopyN(&all, f, min(size, maxScan)-int64(n))
	}
	// Shells skip each NUL, and that is all that it takes to read the ASCII in UTF-16.
	text := all.String()
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		text = byteOrderMark + text[2:]
	}
	return Lit(text)
}

// isBinary goes by the first line, as shells do: a script may carry data after its end.
func isBinary(head []byte) bool {
	line, _, _ := bytes.Cut(head, []byte("\n"))
	isControl := func(r rune) bool { return 0 < r && r < '\t' || r == 0x7f }
	return bytes.IndexByte(head, 0) >= 0 && !bytes.HasPrefix(line, []byte("#")) &&
		(bytes.ContainsFunc(line, isControl) || bytes.HasPrefix(line, []byte("\x89")))
}

// document reads a text once. JSON is YAML too, so both readers make the same of it.
func (w *walker) document(text string, read document.Reader) (*document.Node, error) {
	if root := w.documents[text]; root != nil {
		return root, nil
	}
	w.spend(len(text))
	root, err := read(text)
	w.documents[text] = root
	return root, err
}
