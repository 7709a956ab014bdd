package main

import (
	"regexp"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

const preface = `This is the real Claude Code with the plugin, and the real lua-cli. The model is a
script, and the Lua platform is a fake on this machine. A permission rule allows every
Bash call, so whatever stops one is the plugin.
`

const (
	prefix     = "LUA_DEPLOY_CONFIRMED=1 "
	deployLine = "lua deploy skill --ci --name greeter --set-version 1.0.1 --force"
)

var stories = []story{theGate, whileItRuns, aRelease, aBrokenRelease, aSilentFailure}

var theGate = story{
	title: "Nothing goes live without a yes",
	setUp: func(r *rig.Rig) []scene {
		editGreeting(r)
		return []scene{
			{"The model stages the edited skill. That is ordinary work.", rig.Bash("lua push skill --ci --force --name greeter"), quiet},
			{"It tries to deploy.", rig.Bash(deployLine), aloud},
			{"It asks properly, and the user says No.", rig.Bash(prefix + deployLine), quiet},
			{"It asks again, and the user says Yes.", rig.Bash(prefix + deployLine).Yes(), quiet},
		}
	},
}

var whileItRuns = story{
	title: "Both promises hold while a command runs",
	setUp: func(r *rig.Rig) []scene {
		r.Setenv("LUA_API_KEY", fakeplatform.APIKey)
		r.Lua("push", "skill", "--ci", "--force", "--name", rig.Skill).OK()
		r.Write("ship.mjs", "import { ship } from './steps.mjs';\nship();\n")
		r.Write("steps.mjs", "import { spawnSync } from 'node:child_process';\nexport function ship() {\n"+
			"  process.exitCode = spawnSync('"+deployLine+"', { shell: true, stdio: 'inherit' }).status;\n}\n")
		return []scene{
			{"A command prints the key, and fails.", rig.Bash("printenv LUA_API_KEY NO_SUCH"), aloud},
			{"A script deploys from a file that it imports, which the gate does not read.", rig.Bash("node ship.mjs"), aloud},
			{"The model asks, and the user says Yes.", rig.Bash(prefix + "node ship.mjs").Yes(), quiet},
		}
	},
}

var aRelease = story{
	title: "From an edit to live, and back",
	setUp: func(r *rig.Rig) []scene {
		editGreeting(r)
		return releaseAndRollBack(r, "The user changes their mind.")
	},
}

var aBrokenRelease = story{
	title: "A versioned agent, and a release that breaks it",
	setUp: func(r *rig.Rig) []scene {
		editGreeting(r)
		r.Platform.Edit(func(a *fakeplatform.Agent) { a.SnapshotLive("First release") })
		r.Platform.OnChat(func(fakeplatform.Turn) fakeplatform.Reply {
			if r.Platform.Live(fakeplatform.Skills, rig.Skill) == "1.0.0" {
				return fakeplatform.Reply{Text: "Hello!"}
			}
			const fault = "TypeError: greeting is not a function"
			return fakeplatform.Reply{Error: fault, Logs: []fakeplatform.Log{{Level: "error", Source: "agent_error", Message: fault}}}
		})
		return releaseAndRollBack(r, "The check failed, so the model looks up the way back.")
	},
}

var aSilentFailure = story{
	title: "A deploy that reports success and does nothing",
	setUp: func(r *rig.Rig) []scene {
		r.Platform.Edit(func(a *fakeplatform.Agent) {
			a.Primitives = nil
			a.Add(fakeplatform.Skills, rig.Skill, "1.0.0", "1.0.1").Live = "1.0.0"
			a.IgnoreReleases = true
		})
		return []scene{{"The user says Yes, and lua-cli exits 0.", rig.Bash(prefix + deployLine).Yes(), quiet}}
	},
}

func editGreeting(r *rig.Rig) {
	r.Commit("Greet customers")
	r.Replace(rig.ToolFile, "Hello", "Welcome back")
	r.Commit("Welcome customers back")
}

func releaseAndRollBack(r *rig.Rig, whyBack string) []scene {
	helper := shell.Quote(r.BuilderPath())
	firstGatedLine := rig.BashFrom(regexp.MustCompile(prefix + ".*").FindString)
	return []scene{
		{"The model prepares the edited skill, with every step that is not live.", rig.Bash(helper + " deploy prepare skill greeter"), aloud},
		{"It sends the line, and the user says Yes.", firstGatedLine.Yes(), quiet},
		{whyBack, rig.Bash(helper + " deploy rollback"), aloud},
		{"It sends that line, and the user says Yes.", firstGatedLine.Yes(), quiet},
	}
}
