package check

import (
	"path"
	"slices"
	"strings"

	ts "lua-agent-builder/lib/check/typescript"
	"lua-agent-builder/lib/project"
)

var routeRules = []Rule{{
	Code: "APP_CATCH_ALL", Severity: Warning, Stated: true, find: findCatchAlls,
	Why:  "A `fetch` handler takes any request, with no schema.",
	Fix:  "Declare each route with `route()`.",
	Hit:  "defineWebApp({ fetch: async (request) => request.url })",
	Miss: "defineWebApp({ routes: { 'GET /a': route({ handler: async () => fetch('https://example.com') }) } })",
}, {
	Code: "APP_BODY_UNBOUNDED", Severity: Warning, Stated: true, find: findLooseBodies,
	Why:  "A write stores whatever its body schema lets through.",
	Fix:  "Give it a `body` schema with no `any` or `passthrough`, and a `max` on each string and array.",
	Hit:  "defineWebApp({ routes: { 'POST /a': route({ body: z.object({ text: z.string() }) }) } })",
	Miss: "defineWebApp({ routes: { 'POST /a': route({ body: z.object({ text: z.string().max(200) }) }) } })",
}, {
	Code: "APP_WRITE_UNCHECKED", Severity: Error, Stated: true, find: findUncheckedWrites,
	Why:  "Under `viewers.write`, outsiders can call every write route.",
	Fix:  "Check `auth` in the handler: the record's owner, or `accessLevel`.",
	Hit:  "defineWebApp({ viewers: { write: true }, routes: { 'PUT /a': route({ handler: ({ body }) => body }) } })",
	Miss: "defineWebApp({ viewers: { write: true }, routes: { 'PUT /a': route({ handler: ({ auth }) => auth }) } })",
}, {
	Code: "APP_URL_FROM_REQUEST", Severity: Warning, Stated: true, find: findRequestedURLs,
	Why:  "The caller chooses the host that the route calls.",
	Fix:  "Fix the host in the code, and take only an id from the request.",
	Hit:  "defineWebApp({ routes: { 'GET /a': route({ handler: ({ query }) => fetch(query.url) }) } })",
	Miss: "defineWebApp({ routes: { 'GET /a': route({ handler: (r) => fetch(`${API}/${r.query.id}`) }) } })",
}, {
	Code: "APP_SHARED_WRITE", Severity: Warning, Stated: true, find: findSharedWrites,
	Why:  "Anyone who can use the app then writes to a store that other agents trust.",
	Fix:  "Write to the agent's own `Data`, and let a job pass it on.",
	Hit:  "defineWebApp({ routes: { 'POST /a': route({ handler: () => Data.shared('s').create('c', {}) }) } })",
	Miss: "defineWebApp({ routes: { 'POST /a': route({ handler: () => Data.shared('s').get('c') }) } })",
}, {
	Code: "APP_VIEWERS_CALL", Severity: Error, Stated: true, find: findMisplacedViewerCalls,
	Why:  "`Apps.viewers.add` works only in a write route, and `remove` also in a job, webhook or trigger.",
	Fix:  "Move the call to a write route of an app whose `viewers.mode` is `'app'`.",
	Hit:  "defineWebApp({ routes: { 'GET /a': route({ handler: () => Apps.viewers.add([]) }) } })",
	Miss: "defineWebApp({ routes: { 'POST /a': route({ handler: () => Apps.viewers.add([]) }) } })",
}, {
	Code: "APP_CSP_LOOSE", Severity: Warning, Stated: true, find: findLooseSources,
	Why:  "A wildcard or an unsafe source lets injected markup load or run anything.",
	Fix:  "Name each origin that the page needs, or call it from a route.",
	Hit:  "defineWebApp({ pages: { csp: { imgSrc: ['https://*'] } } })",
	Miss: "defineWebApp({ pages: { csp: { imgSrc: ['https://images.example.com'] } } })",
}}

// A route is one entry of a web app's routes.
type route struct {
	app *primitive
	// key is the entry, such as 'POST /notes', and config what it passes to route().
	key, config, handler *ts.Node
}

func (r route) writes() bool { return !strings.HasPrefix(r.key.Name(), "GET ") }

// reads reports whether the handler may use a part of its request.
func (r route) reads(part string) bool {
	return r.handler.Get("body").Has(func(n *ts.Node) bool {
		root, members := n.Path()
		isPassedOn := len(members) == 0 && n.Field == "arguments"
		return root == r.handler.Param(0) && (isPassedOn || len(members) > 0 && members[0] == part)
	})
}

func (p *pass) routes() (routes []route) {
	for _, app := range p.ofKind(project.WebApp) {
		for _, key := range app.prop("routes").Value().Subtree() {
			if key.Parent != app.prop("routes").Value() || !key.Is(ts.Property) {
				continue
			}
			config := key.Value()
			if config.Is(ts.Call) {
				config = config.Arg(0)
			}
			routes = append(routes, route{app, key, config, config.Prop("handler").Value()})
		}
	}
	return routes
}

// appsShowing returns the web apps whose folder holds a file.
func (p *pass) appsShowing(file string) []*primitive {
	return slices.DeleteFunc(p.ofKind(project.WebApp), func(app *primitive) bool {
		return !strings.HasPrefix(file, path.Dir(app.node.File.Path)+"/")
	})
}

func findCatchAlls(p *pass) {
	for _, app := range p.ofKind(project.WebApp) {
		if handler := app.prop("fetch"); handler != nil {
			p.report(handler, "%s has a catch-all handler", app)
		}
	}
}

func findLooseBodies(p *pass) {
	for _, r := range p.routes() {
		body := r.config.Prop("body")
		if body == nil && r.writes() && r.reads("body") {
			p.report(r.key, "%s reads a body that has no schema", r.key.Name())
		}
		seen := map[*ts.Node]bool{}
		for pending := slices.Clone(body.Subtree()); len(pending) > 0; pending = pending[1:] {
			n := pending[0]
			if n.Is(ts.Identifier) && n.Decl.Is(ts.Variable) && !seen[n.Decl] {
				seen[n.Decl], pending = true, append(pending, n.Decl.Subtree()...)
			}
			switch method := n.Method(); method {
			case "any", "unknown", "passthrough":
				p.report(n, "`%s()` lets anything into the body of %s", method, r.key.Name())
			case "string", "array":
				if !isBounded(n) {
					p.report(n, "`%s()` has no `max` in the body of %s", method, r.key.Name())
				}
			}
		}
	}
}

// isBounded reports whether a chain of zod calls goes on to limit the size.
func isBounded(call *ts.Node) bool {
	bounds := []string{"max", "length", "uuid", "email", "date", "datetime", "time", "regex"}
	for ; call.Parent.Is(ts.Member) && call.Parent.Parent.Is(ts.Call); call = call.Parent.Parent {
		if slices.Contains(bounds, call.Parent.Name()) {
			return true
		}
	}
	return false
}

func findUncheckedWrites(p *pass) {
	for _, r := range p.routes() {
		isOpen := r.app.prop("viewers").Prop("write").Value().Is(ts.True)
		if isOpen && r.writes() && r.handler.IsFunction() && !r.reads("auth") {
			p.report(r.key, "%s never looks at `auth`", r.key.Name())
		}
	}
}

func findRequestedURLs(p *pass) {
	for _, r := range p.routes() {
		for _, call := range r.handler.Subtree() {
			if !call.Is(ts.Call) || !isGlobal(call.Callee(), "fetch") {
				continue
			}
			start := call.Arg(0).Value()
			if start.Is(ts.Template) && start.Get("head").Text == "" {
				start = start.Get("templateSpans").Callee()
			} else if start.IsOperator("+") {
				start = start.Get("left")
			}
			if start.From(r.handler.Param(0)) {
				p.report(call, "%s fetches a URL from its request", r.key.Name())
			}
		}
	}
}

func findSharedWrites(p *pass) {
	for _, r := range p.routes() {
		for _, call := range r.handler.Running() {
			isWrite := slices.Contains([]string{"create", "update", "delete"}, call.Method())
			if isWrite && sdkCall(call.Callee().Callee().Value()) == "Data.shared" {
				p.report(call, "%s writes shared data", r.key.Name())
			}
		}
	}
}

func findMisplacedViewerCalls(p *pass) {
	refuse := func(handler *ts.Node, place string, calls ...string) {
		for _, call := range handler.Running() {
			if slices.Contains(calls, sdkCall(call)) {
				p.report(call, "`%s` cannot work in %s", sdkCall(call), place)
			}
		}
	}
	for _, r := range p.routes() {
		if !r.writes() {
			refuse(r.handler, r.key.Name(), "Apps.viewers.add", "Apps.viewers.remove")
		}
	}
	for _, it := range p.ofKind(project.Job, project.Webhook) {
		refuse(it.function("execute"), it.String(), "Apps.viewers.add")
	}
	for _, it := range p.ofKind(project.Tool) {
		refuse(it.function("execute"), it.String(), "Apps.viewers.add", "Apps.viewers.remove")
	}
}

func findLooseSources(p *pass) {
	for _, app := range p.ofKind(project.WebApp) {
		for _, source := range pieces(app.prop("pages").Prop("csp")) {
			isLoose := strings.Contains(source.Text, "*") || strings.Contains(source.Text, "unsafe-") ||
				source.Text == "https:" || strings.HasPrefix(source.Text, "http:")
			if source.IsText() && isLoose {
				p.report(source, "%s allows the source %q", app, source.Text)
			}
		}
	}
}
