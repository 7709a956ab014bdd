package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/install"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/text"
)

// linkedProject checks the two things that a cloned project lacks: its packages, and an agent of the user's own.
func (m Machine) linkedProject(ctx context.Context, p project.Project) Check {
	agent := m.agent(ctx, p)
	missing := missingPackages(p.Dir)
	if len(missing) == 0 {
		return agent
	}
	packages := failed("the project's packages are not installed: "+text.Brief(strings.Join(missing, ", "), 100),
		"Run `npm install` in "+p.Dir+".")
	if agent.Status != OK {
		packages.Detail += "; " + agent.Detail
		packages.Fix += " " + agent.Fix
	}
	return packages
}

// agent lists the agent's skills, as every push does.
func (m Machine) agent(ctx context.Context, p project.Project) Check {
	client, err := platform.New(m.Environ, p.Dir).Connect(ctx)
	if err == nil {
		_, err = client.Primitives(ctx, p.AgentID, project.Skill)
	}
	switch fault.CodeOf(err) {
	case "":
		return passed(fmt.Sprintf("agent %s, in %s", p.AgentID, p.Dir))
	case exchange.Forbidden, exchange.NotFound:
		return failed("your sign-in cannot reach the agent "+p.AgentID+" that "+project.ConfigFile+" names",
			"Ask its owner for access. Or run `lua init` in your own terminal, and switch to an agent of yours.")
	}
	return warned(fmt.Sprintf("it is not known whether you can reach the agent %s", p.AgentID),
		"Run the check again once the sign-in works and the platform answers.")
}

// missingPackages returns those of package.json's dependencies, and the SDK, that Node.js would not find.
func missingPackages(dir string) []string {
	manifest := struct{ Dependencies map[string]string }{map[string]string{"lua-cli": ""}}
	if data, err := host.ReadFile(filepath.Join(dir, "package.json"), 1<<20); err == nil {
		_ = json.Unmarshal(data, &manifest) // npm explains a damaged file
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(manifest.Dependencies)), func(name string) bool {
		return install.Package(dir, name) != ""
	})
}
