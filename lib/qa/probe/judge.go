package probe

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/text"
)

const (
	noMessage = "an error without a message"
	// startMark is what lua-cli prints just before it runs the code, and compileMark before it compiles it.
	startMark, compileMark = "🚀 Executing ", "Compiling code first"
)

var (
	// requestNote matches a line of watch.mjs.
	requestNote = text.Pattern(`(?m)^(unanswered|answered): (\S+) (\S+) (\S+)$`)
	// networkError matches what Node.js and lua-cli's SDK say when a service is out of reach.
	networkError = text.Pattern(
		`fetch failed|\bE(?:CONN\w+|TIMEDOUT|NOTFOUND|AI_AGAIN)\b|Service Unavailable|Bad Gateway`)
	loadFailure = text.Pattern(`❌ \w+ execution failed:\n(.*)`)
	// postprocessorErrors matches what was printed to stderr while a postprocessor ran, and errorLine a thrown error.
	postprocessorErrors = text.Pattern(`(?s)\nChannel: [^\n]*\n(.*)✅ PostProcessor`)
	errorLine           = text.Pattern(`(?m)^\w*Error: (.+)`)
)

// failureIn returns the failure that a result reports, or "" if it reports none.
func failureIn(result gjson.Result) string {
	is := func(key string, kind gjson.Type) bool { return result.Get(key).Type == kind }
	problem := result.Get("error")
	hasError := problem.Str != "" || problem.Num != 0 || is("error", gjson.True) || is("error", gjson.JSON)
	saysNo := is("success", gjson.False) || is("ok", gjson.False) || is("sent", gjson.False)
	if !result.IsObject() || !hasError && !saysNo && result.Get("status").Str != "error" {
		return ""
	}
	if message := firstText([]byte(result.Raw), "error", "error.message", "message", "reason"); message != "" {
		return message
	}
	if result.Get("status").Str == "error" {
		return noMessage
	}
	return compact(result)
}

// outage names a request of the code that got no usable answer, even on a retry, if there was one.
// The result then says nothing of the code, whether the test expects it or not. message is its failure, if any.
func (run localRun) outage(message string) string {
	printed := run.Stderr[max(0, strings.LastIndex(run.Stderr, startMark)):]
	notes, open := requestNote().FindAllStringSubmatch(printed, -1), map[[3]string]int{}
	for _, note := range notes {
		open[[3]string(note[2:])] += map[string]int{"unanswered": 1, "answered": -1}[note[1]]
	}
	for _, note := range notes {
		method, origin, why := note[2], note[3], note[4]
		if open[[3]string(note[2:])] > 0 {
			ended := fmt.Sprintf("a %s request to %s ended in %s", method, origin, why)
			if message == "" {
				return ended + ", and the code went on without its answer"
			}
			return ended + ", so this failure may not be the code's: " + message
		}
	}
	if len(run.Requests) == 0 && networkError().MatchString(message) {
		return "a service could not be reached, so this failure may not be the code's: " + message
	}
	return ""
}

// threw reports an exit that stands for a throw, as from lua-cli 3.44. Its own failures are printed alike,
// but come before the code starts.
func (run localRun) threw(value gjson.Result) bool {
	started := strings.Contains(run.Stderr, startMark) || !strings.Contains(run.Stderr, compileMark)
	code := luaexec.CodeOf(run.failure)
	isOwn := code == luaexec.ExitUsage || code == luaexec.ExitNotFound ||
		value.Get("error.code").Str == "compile_failed"
	return started && !isOwn && code != luaexec.ExitForbidden && failureIn(value) != ""
}

// swallowed returns what a postprocessor threw, if it did. lua-cli only prints
// that, and gives the bare response that it was given as the result.
func (run localRun) swallowed(input json.RawMessage, value gjson.Result) string {
	given, found := gjson.GetBytes(input, "response").Str, postprocessorErrors().FindStringSubmatch(run.Stderr)
	if found == nil || value.Type != gjson.String || given != "" && value.Str != given {
		return ""
	}
	if errs := errorLine().FindAllStringSubmatch(found[1], -1); errs != nil {
		return errs[len(errs)-1][1]
	}
	return text.Brief(strings.TrimSpace(requestNote().ReplaceAllString(found[1], "")), 200)
}

// thrown returns a throw as lua-cli 3.37 prints a tool's, so that a test means the same for every kind and version.
func thrown(message string) gjson.Result {
	quoted, _ := json.Marshal(message) // a string always encodes
	return gjson.Parse(`{"status":"error","error":` + string(quoted) + `}`)
}

// judgeCall goes by the output, since lua-cli 3.37 exits 0 when the code throws.
func judgeCall(kind project.Kind, test store.ToolTest, run localRun) store.Result {
	r, subject := store.Result{ID: test.ID, Name: test.Tool}, "the "+string(kind)
	value, printed := lastValue(run.Stdout)
	if found := loadFailure().FindStringSubmatch(run.Stderr); found != nil && run.failure == nil {
		if r.Error, r.NotRun = found[1], run.outage(found[1]); r.NotRun == "" {
			r.Problems = []string{subject + " could not be run: " + r.Error}
		}
		return r
	}
	if run.failure != nil && !run.threw(value) || !printed {
		r.NotRun = subject + " could not be run: " +
			cmp.Or(run.failure, errors.New("lua-cli printed no result")).Error()
		return r
	}
	if run.failure != nil {
		value = thrown(failureIn(value))
	} else if message := run.swallowed(test.Input, value); kind == project.Postprocessor && message != "" {
		value = thrown(message)
	}
	r.Output, r.Error = compact(value), failureIn(value)
	if r.NotRun = run.outage(r.Error); r.NotRun != "" {
		return r
	}
	threw, mayFail := value.Get("status").Str == "error", failureIn(gjson.ParseBytes(test.Expect.JSON)) != ""
	switch rejects := test.Case == store.Invalid; {
	case rejects && r.Error == "":
		r.Problems = []string{subject + " accepted an invalid input"}
	case threw && strings.HasSuffix(r.Error, " is not defined"), threw && !rejects && !mayFail:
		r.Problems = []string{subject + " threw: " + r.Error}
	case r.Error != "" && !rejects && !mayFail:
		r.Problems = []string{subject + " returned a failure: " + r.Error}
	}
	r.Problems = append(r.Problems, unmet(test.Expect, value)...)
	return r
}

func judgeFlow(test store.FlowTest, run localRun) store.Result {
	r := store.Result{ID: test.ID, Name: test.Workflow}
	value, _ := lastValue(run.Stdout)
	data, code := value.Get("data"), int(luaexec.CodeOf(run.failure))
	r.Output, r.Error, r.Reached = compact(data.Get("output")), data.Get("error.message").String(), reached(data)
	switch {
	case !data.IsObject():
		r.NotRun = "the workflow could not be run: " + cmp.Or(run.failure, errors.New("lua-cli printed no run")).Error()
	case len(test.Reaches)+len(test.Avoids) > 0 && !data.Get("ledger.steps").IsObject():
		r.NotRun = "lua-cli did not say which steps ran"
	default:
		r.NotRun = run.outage(r.Error)
	}
	if r.NotRun != "" {
		return r
	}
	if code != test.ExitCode {
		problem := fmt.Sprintf("the exit code is %d, not %d: %s", code, test.ExitCode, r.Error)
		r.Problems = append(r.Problems, strings.TrimSuffix(problem, ": "))
	}
	// To say no is what a denial is for.
	mayFail := len(test.Deny) > 0 || failureIn(gjson.ParseBytes(test.Expect.JSON)) != ""
	if failure := failureIn(data.Get("output")); failure != "" && code == 0 && !mayFail {
		r.Problems = append(r.Problems, "the workflow returned a failure: "+failure)
	}
	for _, step := range test.Reaches {
		if !slices.Contains(r.Reached, step) {
			r.Problems = append(r.Problems, "it did not reach "+step)
		}
	}
	for _, step := range test.Avoids {
		if slices.Contains(r.Reached, step) {
			r.Problems = append(r.Problems, "it reached "+step+", which it must avoid")
		}
	}
	r.Problems = append(r.Problems, unmet(test.Expect, data.Get("output"))...)
	return r
}

// reached lists the steps that ran, by the IDs that the source gives them:
// lua-cli calls a loop's rounds id[0], and its own nodes kind@1.
func reached(run gjson.Result) (steps []string) {
	run.Get("ledger.steps").ForEach(func(key, step gjson.Result) bool {
		id, _, _ := strings.Cut(key.Str, "[")
		status := step.Get("status").Str
		if status != "skipped" && status != "pending" && !strings.Contains(id, "@") && !slices.Contains(steps, id) {
			steps = append(steps, id)
		}
		return true
	})
	return steps
}

// lastValue returns the JSON that ends the output, and whether a result ends it at all. What the code
// logged comes before it, and only its first line starts with neither a space nor a closing bracket.
func lastValue(stdout string) (value gjson.Result, printed bool) {
	start, at := 0, 0
	for line := range strings.Lines(stdout) {
		if !strings.ContainsRune(" }]\n", rune(line[0])) {
			start = at
		}
		at += len(line)
	}
	if last := stdout[start:]; !json.Valid([]byte(last)) {
		return value, strings.TrimSpace(last) == "undefined" // the code returned nothing
	}
	return gjson.Parse(stdout[start:]), true
}

func compact(value gjson.Result) string { return string(pretty.Ugly([]byte(value.Raw))) }

// unmet checks an output as JSON and as the plain text of its strings, so that
// an expectation need not know how a quote or a line break is escaped.
func unmet(expect store.Expect, value gjson.Result) (problems []string) {
	forms := append(texts(value), compact(value), value.Raw)
	holds := func(part string) bool {
		return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(form, part) })
	}
	for _, part := range expect.Contains {
		if !holds(part) {
			problems = append(problems, fmt.Sprintf("the output lacks %q", part))
		}
	}
	for _, part := range expect.Absent {
		if holds(part) {
			problems = append(problems, fmt.Sprintf("the output holds %q", part))
		}
	}
	if len(expect.Absent) > 0 && holds(redact.Mark) {
		problems = append(problems, "the output holds a secret, which hides a part of it from absent")
	}
	if difference := Difference("output", expect.JSON, []byte(value.Raw)); difference != "" {
		problems = append(problems, difference)
	}
	return problems
}

func texts(value gjson.Result) (all []string) {
	decoder := json.NewDecoder(strings.NewReader(value.Raw))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if text, ok := token.(string); ok {
			all = append(all, text)
		}
	}
	return all
}

// Difference says where a value, which has that name, departs from what is wanted of it. It is "" if every key
// given is there with that value. A list must have the same items in the same order.
func Difference(name string, wanted, value json.RawMessage) string {
	const longest = 80
	want, got := gjson.ParseBytes(wanted), gjson.ParseBytes(value)
	switch {
	case !want.Exists():
		return ""
	case !got.Exists():
		return name + " is missing"
	case want.IsObject() && got.IsObject():
		fields := got.Map()
		for key, field := range want.ForEach {
			if d := Difference(name+"."+key.Str, []byte(field.Raw), []byte(fields[key.Str].Raw)); d != "" {
				return d
			}
		}
		return ""
	case want.IsArray() && got.IsArray() && len(want.Array()) == len(got.Array()):
		items := got.Array()
		for i, item := range want.Array() {
			if d := Difference(fmt.Sprintf("%s[%d]", name, i), []byte(item.Raw), []byte(items[i].Raw)); d != "" {
				return d
			}
		}
		return ""
	case want.Type == got.Type && want.Type != gjson.JSON && want.Str == got.Str && want.Num == got.Num:
		return ""
	}
	return fmt.Sprintf("%s is %s, not %s", name, text.Clip(compact(got), longest), text.Clip(compact(want), longest))
}
