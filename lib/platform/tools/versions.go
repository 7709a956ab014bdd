package tools

import (
	"context"
	"slices"

	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/text"
)

const personaType = "persona"

// versionedKinds are the kinds of primitive that have versions.
var versionedKinds = []project.Kind{
	project.Skill, project.Webhook, project.Job, project.Trigger, project.Preprocessor, project.Postprocessor,
	project.Workflow, project.Voice, project.Device, project.DeviceTrigger,
}

type versionsArguments struct {
	AgentID string `json:"agentId"`
	Type    string `json:"type"`
	Name    string `json:"name"`
}

type versionList struct {
	AgentID         string             `json:"agentId" jsonschema:"The agent that was read."`
	Type            string             `json:"type" jsonschema:"The kind of primitive."`
	Name            string             `json:"name,omitempty" jsonschema:"Its name."`
	ActiveVersion   *string            `json:"activeVersion" jsonschema:"The version that is live, or null."`
	ActiveVersionID *string            `json:"activeVersionId" jsonschema:"That version's id, or null."`
	Versions        []platform.Version `json:"versions" jsonschema:"The versions, in the platform's order."`
	remarks
}

func listPrimitiveVersions() Tool {
	var types []string
	for _, kind := range versionedKinds {
		types = append(types, string(kind))
	}
	return runBy(Tool{
		Name:  "list_primitive_versions",
		Title: "List a primitive's versions",
		Description: "Lists the pushed versions of one skill, webhook, job or other primitive, or of the persona, " +
			"and marks the one that is live.",
		Parameters: []Parameter{
			agentParameter,
			{Name: "type", Description: "The kind of primitive.", Required: true, Choices: append(types, personaType)},
			{Name: "name", Description: "The primitive's name. Needed for every type but persona."},
		},
	}, func(ctx context.Context, c *call, arguments versionsArguments) (*versionList, error) {
		if arguments.Name == "" && arguments.Type != personaType {
			return nil, invalid("name is needed for a %s. get_deployment_status shows the names.", arguments.Type)
		}
		client, agentID, err := c.connectFor(ctx, arguments.AgentID)
		if err != nil {
			return nil, err
		}
		name, versions, err := readVersions(ctx, client, agentID, arguments)
		if err != nil {
			return nil, err
		}
		live, _ := versions.Active()
		result := &versionList{
			AgentID: agentID, Type: arguments.Type, Name: text.Clip(name, LongestText),
			ActiveVersion: orNull(live.Version), ActiveVersionID: orNull(live.ID),
			Versions: fitting(versions, c.room),
		}
		if len(result.Versions) < len(versions) {
			slices.SortStableFunc(versions, func(a, b platform.Version) int { return b.CreatedAt.Compare(a.CreatedAt) })
			result.Versions = fitting(versions, c.room)
			result.lacks("Only the newest %d of %d versions fit.", len(result.Versions), len(versions))
		}
		return result, nil
	})
}

func readVersions(
	ctx context.Context, client *platform.Client, agentID string, of versionsArguments,
) (name string, _ platform.Versions, _ error) {
	if of.Type == personaType {
		versions, err := client.PersonaVersions(ctx, agentID)
		return "", versions, err
	}
	primitive, err := client.Primitive(ctx, agentID, project.Kind(of.Type), of.Name)
	if err != nil {
		return "", nil, err
	}
	versions, err := client.Versions(ctx, agentID, primitive)
	return primitive.Name, versions, err
}
