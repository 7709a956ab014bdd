package doctor

import (
	"context"
	"fmt"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/install"
	"lua-agent-builder/lib/setup"
)

// otherClients checks each client that has been set up, and names those on the PATH that have not.
func (m Machine) otherClients(context.Context) Check {
	var details, fixes []string
	machine := setup.Machine{Environ: m.Environ, Plugin: m.Plugin, Projects: []string{m.Dir, repositoryRoot(m.Dir)}}
	for _, client := range host.Clients() {
		again := fmt.Sprintf("Run `lua-builder setup %s`.", client)
		state, fix := "", ""
		switch status, err := machine.Status(client); {
		case err != nil:
			state, fix = "could not be checked: "+err.Error(), "Repair that file. "+again
		case status.Outdated:
			state, fix = "was set up by another copy of the plugin, or has been changed since", again
		case status.Obstacle != "":
			state, fix = "is set up, but does not run the hooks", status.Obstacle
		case status.Installed:
			state = "is set up"
		case install.Program(m.Environ.Get("PATH"), string(client)) != "":
			state = fmt.Sprintf("is not set up (`lua-builder setup %s` guards it)", client)
		default:
			continue
		}
		if details = append(details, client.Title()+" "+state); fix != "" {
			fixes = append(fixes, fix)
		}
	}
	switch {
	case len(fixes) > 0:
		return warned(strings.Join(details, "; "), strings.Join(fixes, " "))
	case len(details) == 0:
		return passed("no other client is set up")
	}
	return passed(strings.Join(details, "; "))
}
