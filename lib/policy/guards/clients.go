package guards

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/release"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/text"
)

// switches are the files that register the guards in another client, or can switch
// them off: in its own folder, and in a project.
var switches = [...]struct {
	client         host.Client
	own, inProject string
}{
	{
		host.Copilot, "hooks/" + release.Name + ".json settings.json config.json",
		".github/copilot/settings.json .github/copilot/settings.local.json",
	},
	{host.Gemini, "settings.json extensions/extension-enablement.json", ".gemini/settings.json"},
	{host.Codex, "hooks.json config.toml rules/" + release.Name + ".rules", ".codex/config.toml"},
}

// otherClients returns those files, as resolved paths, for each client that has been set up.
func otherClients(j *policy.Judgement) (paths []string) {
	for _, s := range switches {
		own := j.Environ.SetupDir(s.client)
		if _, err := os.Stat(own); err != nil {
			continue
		}
		paths = append(paths, j.Resolved(own))
		for name := range strings.FieldsSeq(s.own) {
			paths = append(paths, j.Resolved(filepath.Join(j.Environ.ClientDir(s.client), name)))
		}
		for name := range strings.FieldsSeq(s.inProject) {
			paths = append(paths, j.Resolved(filepath.Join(cmp.Or(j.ProjectDir, j.Dir), name)))
		}
	}
	return paths
}

// judgeOtherClient asks about a command of another client's that disables or removes this plugin, or all hooks.
func judgeOtherClient(j *policy.Judgement, c *shell.Command, name string, args []shell.Word) {
	has := func(words string) bool {
		return slices.ContainsFunc(args, func(arg shell.Word) bool { return text.Listed(words, arg.Prefix()) })
	}
	if has("-h --help") {
		return
	}
	mayBeOurs := func(arg shell.Word) bool { return isPlugin(arg.Prefix()) || !arg.Known() || arg.Is("--all") }
	ours := has("plugin plugins extension extensions") && slices.ContainsFunc(args, mayBeOurs)
	disables := has("disable uninstall remove rm") && (ours || has("features") && has(hookFeatures))
	// Gemini loads only the extensions that -e names. Behind an unknown program, the option may be that one's.
	leavesOut := name == "gemini" && has("-e --extensions") && !slices.ContainsFunc(args, namesPlugin) &&
		(isClient(c.Args) || has("none"))
	if disables || leavesOut || name == "codex" && startsWithoutHooks(args) {
		why := "may switch " + release.Name + " off in that client, " + unguarded
		j.Add(c, OffConfirm.On(name, why).Try("Leave that to the user."))
	}
}

func namesPlugin(arg shell.Word) bool { return strings.Contains(arg.Prefix(), release.Name) }

// hookFeatures are the two names of Codex's switch for all hooks.
const hookFeatures = "hooks codex_hooks"

// startsWithoutHooks reports whether Codex is given `--disable hooks`, or `-c features.hooks=false`.
func startsWithoutHooks(args []shell.Word) bool {
	for i, arg := range args {
		word := strings.ReplaceAll(arg.Prefix(), " ", "")
		feature, disables := strings.CutPrefix(word, "--disable=")
		if _, setting, isSetting := strings.Cut(word, "features."); isSetting {
			feature, disables = strings.CutSuffix(setting, "=false")
		}
		if (disables || i > 0 && args[i-1].Is("--disable")) && text.Listed(hookFeatures, feature) {
			return true
		}
	}
	return false
}
