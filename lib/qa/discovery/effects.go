package discovery

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/text"
)

// Code reaches the world only through a global or a package. So an inspection
// follows names from what runs when a bundle loads, and judges each use of
// either. A write that it sees makes the effect likely. "None" needs proof: every
// use is on a list of harmless ones, and any other makes the effect unknown.

const (
	// harmlessGlobals only compute, or read the environment.
	harmlessGlobals = `Object Array String Number Boolean Date Math JSON Promise Map Set WeakMap WeakSet Symbol BigInt
		RegExp Intl Error TypeError RangeError SyntaxError NaN Infinity undefined arguments parseInt parseFloat isNaN
		isFinite encodeURI encodeURIComponent decodeURI decodeURIComponent atob btoa structuredClone Buffer ArrayBuffer
		Uint8Array URL URLSearchParams Headers Blob AbortController AbortSignal TextEncoder TextDecoder crypto console
		performance setTimeout clearTimeout module exports env Lua BasketStatus OrderStatus`
	// platformObjects are the globals of lua-cli's SDK whose methods' names say whether they write.
	platformObjects = "Baskets CDN Channels Data Jobs Orders Products Team Templates User Voice Workflows"
	// inertPackages only compute. The first four are lua-cli's builder of workflows.
	inertPackages = `lua-cli shared-types workflow-graph zod-to-json-schema zod uuid nanoid lodash lodash-es date-fns
		dayjs luxon moment crypto path url util buffer`
	httpClients = "axios ky got"
	// harmlessMethods are those of the language's own values.
	harmlessMethods = `then catch finally bind call apply json text map flatMap flat filter reduce forEach some every
		includes indexOf lastIndexOf at slice splice concat join split sort reverse push pop shift unshift has set add
		keys values entries trim trimStart trimEnd replace replaceAll match matchAll test exec startsWith endsWith
		substring padStart padEnd repeat charAt localeCompare normalize append valueOf`
	// recordWrites are the methods with which a record of the platform changes itself.
	recordWrites = `save update patch unset delete send clear addItem removeItem placeOrder updateStatus updateMetadata
		trigger activate deactivate`
)

var (
	readingMethod = text.Pattern(`^(?:get|list|search|find|collections|to[A-Z])`)
	// alsoWrites matches the second half of a name such as getOrCreate.
	alsoWrites    = text.Pattern(`[a-z](?:Or|And)(?:Create|Update|Delete|Remove|Replace|Modify|Insert|Save|Set)`)
	writingMethod = text.Pattern(`^(?:(?:save|update|patch|unset|send|post|put|create|insert|upsert|delete|remove|` +
		`destroy|cancel|charge|refund|publish|upload|trigger|(?:de)?activate)(?:[A-Z]\w*)?|clear|addItem|placeOrder|` +
		`(?:write|append)File(?:Sync)?)$`)
)

func onlyReads(method string) bool {
	return readingMethod().MatchString(method) && !alsoWrites().MatchString(method)
}

// An inspection is what a bundle was seen to do.
type inspection struct {
	*bundle
	owner    Evidence
	effect   Effect
	evidence []Evidence
	hosts    []string
	// requests says that it makes HTTP requests, and records that it holds objects from outside, whose
	// methods may write.
	requests, records bool
	// onRequests and onRecords count only in those cases: a Map has delete too.
	onRequests, onRecords []finding
	// gets are the requests that only read by their method. They count unless addressed says that an
	// address is in sight. doubts are the addresses that come from outside or name an action.
	gets, doubts []finding
	addressed    bool
	// outside holds the variables whose whole value comes from outside.
	outside map[*js.Var]bool
	reached map[*js.Var]bool
	// A method of a class waits until its name comes up, so that a service with
	// one writing method does not taint every tool that reads through it.
	named   map[string]bool
	waiting map[string][]js.INode
	// unlisted holds the calls of methods that are on no list. They count too, unless the project has defined the name.
	unlisted map[string][]finding
	defined  map[string]bool
	// picks says that it takes a member whose name is not in sight, and callsValues that it calls a function
	// that it got as a value. With both, any method may run.
	picks, callsValues bool
}

type finding struct {
	effect Effect
	token  []byte
	text   string
}

// inspect estimates the effect of a compiled primitive. A workflow's steps are handed objects from outside.
func (s sources) inspect(p primitive, owner Evidence) *inspection {
	in := &inspection{
		owner: owner, effect: EffectNone, records: p.Kind == "workflow", reached: map[*js.Var]bool{},
		named: map[string]bool{}, waiting: map[string][]js.INode{}, defined: map[string]bool{},
		unlisted: map[string][]finding{}, outside: map[*js.Var]bool{},
	}
	var err error
	if in.bundle, err = s.bundle(path.Join(project.OutputDir, p.Path)); err != nil {
		owner.Text = "the compiled code cannot be read"
		return &inspection{effect: EffectUnknown, evidence: []Evidence{owner}}
	}
	if in.load(); in.picks && in.callsValues {
		in.member("", nil, true)
	}
	if in.requests {
		in.hosts = nil // they are endpoints, rather than links for a user
		in.note(in.onRequests...)
	}
	if in.records {
		in.note(in.onRecords...)
		for name, calls := range in.unlisted {
			if name == "" || !in.defined[name] {
				in.note(calls...)
			}
		}
	}
	if in.effect == EffectNone && len(in.gets) > 0 {
		if in.note(in.doubts...); !in.addressed {
			in.note(in.gets...)
		}
	}
	slices.SortFunc(in.evidence, func(a, b Evidence) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Text, b.Text))
	})
	in.evidence = slices.Compact(in.evidence)
	return in
}

func (in *inspection) note(findings ...finding) {
	for _, f := range findings {
		at, found := in.locate(f.token)
		if !found {
			at = in.owner
		}
		at.Text = f.text
		in.effect, in.evidence = worse(in.effect, f.effect), append(in.evidence, at)
	}
}

func worse(a, b Effect) Effect {
	order := []Effect{EffectNone, EffectUnknown, EffectLikely}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// member judges a name on a value that may be the project's own, or a record from outside.
func (in *inspection) member(name string, token []byte, called bool) {
	in.release(name)
	switch {
	case called && name == "constructor": // that of a function compiles text
		in.note(finding{EffectUnknown, token, "calls .constructor"})
	case called && writingMethod().MatchString(name):
		in.onRecords = append(in.onRecords, finding{EffectLikely, token, "calls ." + name})
	case called && !text.Listed(harmlessMethods, name) && !onlyReads(name):
		in.unlisted[name] = append(in.unlisted[name], finding{EffectUnknown, token, "calls ." + cmp.Or(name, "[…]")})
	case text.Listed(recordWrites, name):
		in.onRecords = append(in.onRecords, finding{EffectUnknown, token, "takes ." + name})
	}
}

func (in *inspection) useGlobal(r reference, args *js.Args) {
	name := strings.Join(append([]string{r.global()}, r.names...), ".")
	onPlatform := text.Listed(platformObjects, r.global())
	in.picks = in.picks || name == "Object.values" || name == "Object.entries"
	switch called := args != nil; {
	case text.Listed(harmlessGlobals, r.global()) && r.last() != "require", strings.HasPrefix(name+".", "process.env."):
	case called && name == "AI.generate":
	case called && name == "require" && len(args.List) == 1 && stringIn(args.List[0].Value) != "":
		in.usePackage(packageName(stringIn(args.List[0].Value)), r, nil)
	case called && (name == "fetch" || name == "Integrations.passthrough"):
		in.request(r, args)
	case called && onPlatform && onlyReads(r.last()):
		in.records = true
	case called && (onPlatform && r.last() != "" || writingMethod().MatchString(r.last())):
		in.note(finding{EffectLikely, r.token, name})
	default:
		in.records, in.requests = true, in.requests || r.global() == "fetch"
		in.note(finding{EffectUnknown, r.token, "uses " + name})
	}
}

func (in *inspection) usePackage(from string, r reference, args *js.Args) {
	isClient := text.Listed(httpClients, from)
	in.requests = in.requests || isClient
	switch called := args != nil; {
	case text.Listed(inertPackages, from):
	case called && isClient && text.Listed("get head", r.last()):
		in.get(r, args)
	case called && from == "node-fetch" && (r.last() == "" || r.last() == "default"):
		in.request(r, args)
	case called && writingMethod().MatchString(r.last()) && (!isClient || r.last() != "create"):
		in.note(finding{EffectLikely, r.token, from + "." + r.last()})
	default:
		in.records = true
		in.note(finding{EffectUnknown, r.token, "uses " + from})
	}
}
