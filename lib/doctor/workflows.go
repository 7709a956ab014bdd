package doctor

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/text"
	"lua-agent-builder/lib/toolcall"
)

const (
	maxWorkflow = 1 << 20
	// maxCalls is how deep workflows and actions of the repository may call each other.
	maxCalls = 4
)

// A workflow is what matters here of a GitHub workflow, or of a composite action.
type workflow struct {
	Name     string
	On       yaml.Node
	Defaults runDefaults
	Jobs     map[string]job
	Runs     job
}

type job struct {
	If, Uses string
	Defaults runDefaults
	Steps    []struct {
		If, Run, Uses string
		Dir           string `yaml:"working-directory"`
	}
}

type runDefaults struct {
	Run struct {
		Dir string `yaml:"working-directory"`
	}
}

// A repository is the checkout whose workflows are read.
type repository struct {
	Machine
	root string
}

// deployingWorkflows says which GitHub workflows deploy on a push, and which could not be read.
func (m Machine) deployingWorkflows() (deploying, unread []string) {
	const folder = ".github/workflows"
	r := repository{m, repositoryRoot(m.Dir)}
	entries, _ := os.ReadDir(filepath.Join(r.root, folder)) // most folders have none
	workflows := map[string]workflow{}
	var names, onPush []string
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if extension := path.Ext(name); extension != ".yml" && extension != ".yaml" {
			continue
		}
		w, err := r.read(name)
		if err != nil {
			unread = append(unread, text.Brief(name, 100))
			continue
		}
		if workflows[name], names = w, append(names, name); w.event("push") != nil {
			onPush = append(onPush, cmp.Or(w.Name, name))
		}
	}
	for _, name := range names {
		w := workflows[name]
		var after struct{ Workflows yaml.Node }
		if event := w.event("workflow_run"); event != nil {
			_ = event.Decode(&after) // another shape names no workflow
		}
		follows := slices.ContainsFunc(onPush, func(first string) bool { return holds(&after.Workflows, first) })
		if w.event("push") == nil && !follows {
			continue
		}
		if what := r.deploys(w, 0); what != "" {
			deploying = append(deploying, text.Brief(name, 100)+" deploys on a push, by `"+text.Brief(what, 60)+"`")
		}
	}
	return deploying, unread
}

// repositoryRoot returns the nearest folder with a .git or a .github, or else dir.
func repositoryRoot(dir string) string {
	for folder := dir; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		for _, mark := range []string{".git", ".github"} {
			if _, err := os.Lstat(filepath.Join(folder, mark)); err == nil {
				return folder
			}
		}
	}
	return dir
}

func (r repository) read(name string) (w workflow, err error) {
	data, err := host.ReadFile(filepath.Join(r.root, name), maxWorkflow)
	if err == nil {
		err = yaml.Unmarshal(data, &w)
	}
	return w, err
}

// event returns the settings of an event that starts the workflow, or nil.
func (w workflow) event(name string) *yaml.Node {
	for i := 0; w.On.Kind == yaml.MappingNode && i < len(w.On.Content); i += 2 {
		if w.On.Content[i].Value == name {
			return w.On.Content[i+1]
		}
	}
	if w.On.Kind != yaml.MappingNode && holds(&w.On, name) {
		return &w.On
	}
	return nil
}

// holds reports whether a node is a value, or a list that has it.
func holds(node *yaml.Node, value string) bool {
	isIt := func(item *yaml.Node) bool { return item.Value == value }
	return isIt(node) || slices.ContainsFunc(node.Content, isIt)
}

// deploys returns the first thing in a workflow that deploys, or "".
func (r repository) deploys(w workflow, depth int) string {
	jobs := []job{w.Runs}
	for _, name := range slices.Sorted(maps.Keys(w.Jobs)) {
		jobs = append(jobs, w.Jobs[name])
	}
	for _, j := range jobs {
		if excludesPush(j.If) {
			continue
		}
		what := r.used(j.Uses, depth)
		for _, step := range j.Steps {
			if what == "" && !excludesPush(step.If) {
				dir := cmp.Or(step.Dir, j.Defaults.Run.Dir, w.Defaults.Run.Dir)
				what = cmp.Or(r.used(step.Uses, depth), r.run(step.Run, filepath.Join(r.root, dir)))
			}
		}
		if what != "" {
			return what
		}
	}
	return ""
}

// excludesPush reports whether a condition certainly holds only for another event.
func excludesPush(condition string) bool {
	_, event, named := strings.Cut(strings.ReplaceAll(condition, " ", ""), "github.event_name=='")
	return named && !strings.HasPrefix(event, "push'") && !strings.HasPrefix(event, "workflow_run'") &&
		!strings.Contains(condition, "||") && !strings.Contains(condition, "!")
}

// used follows a workflow or an action of the repository's, and goes by the name of any other.
func (r repository) used(name string, depth int) string {
	if !strings.HasPrefix(name, "./") {
		name, _, _ = strings.Cut(name, "@")
		if strings.Contains(name, "deploy") || strings.Contains(name, "-publish") {
			return name
		}
		return ""
	}
	for _, file := range []string{name, name + "/action.yml", name + "/action.yaml"} {
		if w, err := r.read(file); err == nil && depth < maxCalls {
			return r.deploys(w, depth+1)
		}
	}
	return ""
}

// run follows a step's script as the gate would, through packages, scripts and Makefiles.
func (r repository) run(script, dir string) string {
	if script == "" {
		return ""
	}
	script = regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllLiteralString(script, "${EXPRESSION}")
	request := gate.Request(toolcall.Call{Command: script, Dir: dir}, r.Environ)
	for _, call := range gate.Judge(request).Calls {
		if call.AutoDeploy() || call.Row.Live || call.Row.Class == luacli.Gated {
			return "lua " + call.Row.Verb
		}
	}
	var others otherDeploys
	policy.Judge(request, &others)
	return others.first
}

// otherDeploys notes the first command of another tool that deploys or publishes.
type otherDeploys struct {
	policy.Silent
	first string
}

// Command passes over a dry run.
func (o *otherDeploys) Command(_ *policy.Judgement, c *shell.Command) policy.Claim {
	const changes = "terraform:apply tofu:apply kubectl:apply helm:upgrade helm:install pulumi:up vercel:--prod " +
		"npm:publish pnpm:publish yarn:publish cargo:publish twine:upload"
	const hosts = "vercel firebase wrangler serverless aws az gcloud fly flyctl netlify"
	name, _, _ := strings.Cut(shell.ProgramName(c.Args[0]), "@")
	if o.first != "" || slices.ContainsFunc(c.Args, shell.Lit("--dry-run").Equal) {
		return policy.NoClaim
	}
	takesDeploy := name != "" && name != "lua-builder" && (c.Role == shell.Opaque || text.Listed(hosts, name))
	for _, arg := range c.Args[1:] {
		if text.Listed(changes, name+":"+arg.Prefix()) || takesDeploy && arg.Is("deploy") {
			o.first = name + " " + arg.Prefix()
			break
		}
	}
	return policy.NoClaim
}
