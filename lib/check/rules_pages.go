package check

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	ts "lua-agent-builder/lib/check/typescript"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/secret/dotenv"
)

// phoneWidth is a 390 px screen, less its margins.
const phoneWidth = 358

var pageRules = []Rule{{
	Code: "PAGE_SECRET", Severity: Error, Stated: true, find: findPageSecrets,
	Why:  "`VITE_` variables, Vite's `define` and `public/` reach every browser.",
	Fix:  "Make the call in a route, which can use `env()`.",
	Hit:  "import.meta.env.VITE_CRM_API_KEY",
	Miss: "import.meta.env.VITE_TITLE",
}, {
	Code: "PAGE_RAW_HTML", Severity: Warning, find: findRawHTML,
	Why:  "Stored text that is set as HTML runs as the viewer.",
	Fix:  "Render it as text, or sanitise it.",
	Hit:  "const Note = ({ text }) => <p dangerouslySetInnerHTML={{ __html: text }} />",
	Miss: "const Note = ({ text }) => <p dangerouslySetInnerHTML={{ __html: DOMPurify.sanitize(text) }} />",
}, {
	Code: "PAGE_TOKEN_STORED", Severity: Warning, find: findStoredTokens,
	Why:  "Any script on the page can read browser storage and cookies.",
	Fix:  "Store no token: `lua.api` signs each request.",
	Hit:  "localStorage.setItem('authToken', reply.value)",
	Miss: "localStorage.setItem('theme', reply.value)",
}, {
	Code: "PAGE_BLOCKED_BY_CSP", Severity: Warning, Stated: true, find: findBlockedContent,
	Why: "Pages may load no remote script, style or font, and add no style at run time, " +
		"as the root of `@lua-ai-global/ui`, `sonner` and a chart's `config` colours do.",
	Fix:  "Bundle it. Import `@lua-ai-global/ui/COMPONENT`, and colour a series on its element.",
	Hit:  "import { Button } from '@lua-ai-global/ui'",
	Miss: "import { Button } from '@lua-ai-global/ui/button'",
}, {
	Code: "PAGE_TOO_WIDE", Severity: Warning, Stated: true, find: findWideLayouts,
	Why:  "Pages must fit a phone, which is 390 px wide.",
	Fix:  "Add a viewport tag, put wide layouts behind a breakpoint, and let tables and tabs scroll or wrap.",
	Hit:  `<div className="grid grid-cols-4" />`,
	Miss: `<div className="grid grid-cols-1 md:grid-cols-4" />`,
}, {
	Code: "PAGE_FIXED_COLOUR", Severity: Warning, Stated: true, find: findPaletteColours,
	Why:  "A palette colour ignores the theme and dark mode.",
	Fix:  "Use a theme token, such as `bg-primary` or `text-muted-foreground`.",
	Hit:  `<p className="text-gray-500" />`,
	Miss: `<p className="text-muted-foreground" />`,
}, {
	Code: "SEED_OVERWRITES", Severity: Warning, Stated: true, find: findDestructiveSeeds,
	Why:  "A web app's seed code runs against live data.",
	Fix:  "Only insert the rows that are missing, by a stable key.",
	Hit:  "defineWebApp({}); async function seedNotes() { await Data.delete('notes', 'n1') }",
	Miss: "defineWebApp({}); async function seedNotes() { await Data.create('notes', {}) }",
}}

// pageFolders returns the folder of each web app's pages, relative to the project.
func (p *pass) pageFolders() (folders []string) {
	for _, app := range p.ofKind(project.WebApp) {
		root, ok := app.prop("pages").Prop("root").Str()
		if !ok {
			root = "web"
		}
		if folder := path.Join(path.Dir(app.node.File.Path), root); filepath.IsLocal(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// pageNodes returns the code that runs in a browser.
func (p *pass) pageNodes() (nodes []*ts.Node) {
	folders := p.pageFolders()
	for _, file := range p.program.Files {
		if slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(file.Path, folder+"/") }) {
			nodes = append(nodes, file.Root.Subtree()...)
		}
	}
	return nodes
}

// pageFiles reads the files that match the patterns in each folder of pages, into p.lines, and returns their names.
func (p *pass) pageFiles(patterns ...string) (names []string) {
	const maxFile = 1 << 20
	for _, folder := range p.pageFolders() {
		var matches []string
		for _, pattern := range patterns {
			found, _ := fs.Glob(os.DirFS(filepath.Join(p.dir, folder)), pattern) // the pattern is ours, and is valid
			matches = append(matches, found...)
		}
		for _, match := range matches {
			name := path.Join(folder, match)
			data, err := host.ReadFile(filepath.Join(p.dir, name), maxFile)
			if errors.Is(err, host.ErrTooLarge) {
				p.skip(name, err)
			} else if err == nil {
				p.lines[name], names = strings.Split(string(data), "\n"), append(names, name)
			}
		}
	}
	return names
}

func findPageSecrets(p *pass) {
	for _, n := range p.pageNodes() {
		if n.Is(ts.Member) && strings.HasPrefix(n.Name(), "VITE_") && isSecretName(n.Name()) {
			p.report(n, "%s is built into the page", n.Name())
		}
		if n.Is(ts.Property) && n.Name() == "define" {
			for _, piece := range pieces(n) {
				if name := secretVariable(piece); name != "" {
					p.report(piece, "%s is built into the page", name)
				}
			}
		}
	}
	for _, file := range p.pageFiles(".env*") {
		for i, line := range p.lines[file] {
			for name, value := range dotenv.Parse(line) {
				isSecret := isSecretName(name) && secret.Plausible(value) || p.secretByShape(value) != ""
				if isSecret && strings.HasPrefix(name, "VITE_") {
					p.reportLine(file, i+1, p.appsShowing(file), "%s is built into the page", name)
				}
			}
		}
	}
	for _, file := range p.pageFiles("index.html", "public/*.js*", "public/*.txt") {
		for i, line := range p.lines[file] {
			if p.secretByShape(line) != "" {
				p.reportLine(file, i+1, p.appsShowing(file), "this line holds a secret")
			}
		}
	}
}

func findRawHTML(p *pass) {
	for _, n := range p.pageNodes() {
		var html *ts.Node
		switch {
		case n.Is(ts.JSXAttribute) && n.Name() == "dangerouslySetInnerHTML":
			html = n.Prop("__html")
		case n.Is(ts.Member) && (n.Name() == "innerHTML" || n.Name() == "outerHTML") && n.IsAssigned():
			html = n.Other()
		case n.Method() == "insertAdjacentHTML":
			html = n.Arg(1)
		}
		isRaw := func(piece *ts.Node) bool {
			function := strings.ToLower(piece.Callee().Name())
			isEscaped := piece.Is(ts.Call) && hasAnyPrefix(function, "saniti", "escape")
			return !piece.IsText() && !isEscaped
		}
		if slices.ContainsFunc(pieces(html), isRaw) {
			p.report(n, "text is set as HTML, unescaped")
		}
	}
}

func findStoredTokens(p *pass) {
	namesToken := func(n *ts.Node) bool { return isSecretName(strings.TrimRight(n.Text, "=")) || n.Text == "jwt" }
	for _, n := range p.pageNodes() {
		isStore := n.Method() == "setItem" && strings.HasSuffix(n.Callee().Callee().Name(), "Storage")
		isCookie := n.IsOperator("=") && n.Get("left").Is(ts.Member) && n.Get("left").Name() == "cookie"
		if (isStore || isCookie) && n.Has(namesToken) {
			p.report(n, "a token is kept in the browser")
		}
	}
}

// tag returns the name of the JSX element that a node opens, or "".
func tag(n *ts.Node) string {
	if n.Is(ts.JSXOpening, ts.JSXSelfClosing) {
		return n.Get("tagName").Name()
	}
	return ""
}

func attribute(element *ts.Node, name string) *ts.Node {
	attributes := element.Get("attributes")
	for _, n := range attributes.Subtree() {
		if n.Parent == attributes && n.Name() == name {
			return n
		}
	}
	return nil
}

// classes returns every class that an element may have.
func classes(element *ts.Node) (names []string) {
	for _, n := range attribute(element, "className").Value().Subtree() {
		if n.IsText() {
			names = append(names, strings.Fields(n.Text)...)
		}
	}
	return names
}

func findBlockedContent(p *pass) {
	for _, n := range p.pageNodes() {
		switch module, _ := n.Get("moduleSpecifier").Str(); {
		case module == "@lua-ai-global/ui", module == "sonner", module == "@lua-ai-global/ui/sonner":
			p.report(n, "%s adds styles at run time", module)
		case tag(n) == "style":
			p.report(n, "a <style> element is added at run time")
		case tag(n) == "ChartContainer":
			for _, setting := range attribute(n, "config").Value().Subtree() {
				if setting.Is(ts.Property) && (setting.Name() == "color" || setting.Name() == "theme") {
					p.report(setting, "a chart's colour in `config` is added as a style at run time")
				}
			}
		}
	}
	remote := regexp.MustCompile(`(?i)(<script\b[^>]*src=|<link\b[^>]*href=|@import\s+(url\()?)["']?(https?:)?//`)
	for _, file := range p.pageFiles("index.html", "src/*.css") {
		for i, line := range p.lines[file] {
			if remote.MatchString(line) && !strings.Contains(line, "icon") && !strings.Contains(line, "canonical") {
				p.reportLine(file, i+1, p.appsShowing(file), "a remote script, style or font is loaded")
			}
		}
	}
}

func findWideLayouts(p *pass) {
	const mostColumns = 2
	size := regexp.MustCompile(`^(?:(?:min-)?w-\[(\d+)px\]|grid-cols-(\d+))$`)
	for _, n := range p.pageNodes() {
		for _, class := range classes(n) {
			if match := size.FindStringSubmatch(class); match != nil && !adapts(n, "overflow-") {
				width, _ := strconv.Atoi(match[1])
				columns, _ := strconv.Atoi(match[2])
				if width > phoneWidth || columns > mostColumns {
					p.report(n, "`%s` applies on a phone too", class)
				}
			}
		}
		switch name := tag(n); {
		case name == "table" && !adapts(n, "overflow-", "hidden"):
			p.report(n, "the table neither scrolls nor has another layout on a phone")
		case name != "nav" && name != "TabsList":
		case !adapts(n, "overflow-", "hidden", "flex-wrap") && !slices.ContainsFunc(classes(n), stacks):
			p.report(n, "<%s> neither wraps nor scrolls", name)
		}
	}
	for _, file := range p.pageFiles("index.html") {
		if !slices.ContainsFunc(p.lines[file], func(line string) bool { return strings.Contains(line, "viewport") }) {
			p.reportLine(file, 1, p.appsShowing(file), "the page has no viewport tag")
		}
	}
}

func stacks(class string) bool { return class == "flex-col" || class == "grid" }

// adapts reports whether an element, or one around it, has a class that starts with one of the prefixes.
func adapts(n *ts.Node, prefixes ...string) bool {
	matches := func(class string) bool { return hasAnyPrefix(class, prefixes...) && class != "overflow-hidden" }
	return slices.ContainsFunc(classes(n), matches) || n.Enclosing(func(outer *ts.Node) bool {
		return slices.ContainsFunc(classes(outer.Get("openingElement")), matches)
	}) != nil
}

func findPaletteColours(p *pass) {
	const hues = "slate|gray|zinc|neutral|stone|red|orange|amber|yellow|lime|green|emerald|teal|cyan|sky|blue|" +
		"indigo|violet|purple|fuchsia|pink|rose"
	palette := regexp.MustCompile(`(^|:)(bg|text|border|ring|fill|stroke)-(\[#[0-9a-fA-F]+\]|(` + hues + `)-\d+)`)
	for _, n := range p.pageNodes() {
		if i := slices.IndexFunc(classes(n), palette.MatchString); i >= 0 {
			p.report(n, "`%s` is a fixed colour", classes(n)[i])
		}
	}
}

func findDestructiveSeeds(p *pass) {
	isSeed := func(n *ts.Node) bool {
		name := strings.ToLower(n.Name())
		return n.Is(ts.Function, ts.Variable, ts.Property) && n.Value().IsFunction() && strings.HasPrefix(name, "seed")
	}
	for _, call := range slices.Concat(p.sdkCalls["Data.update"], p.sdkCalls["Data.delete"]) {
		inSeedFile := strings.HasPrefix(path.Base(call.File.Path), "seed")
		if len(p.appsShowing(call.File.Path)) > 0 && (inSeedFile || call.Enclosing(isSeed) != nil) {
			p.report(call, "seed code calls `%s`", sdkCall(call))
		}
	}
}
