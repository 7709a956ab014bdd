package project

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// config is lua.skill.yaml. Keys that are not named here are ignored, so that
// a later lua-cli's file still loads.
type config struct {
	Agent struct {
		AgentID string `yaml:"agentId"`
		OrgID   string `yaml:"orgId"`
	} `yaml:"agent"`
	Backup struct {
		ActiveVersion string `yaml:"activeVersion"`
	} `yaml:"backup"`
	// Skill is how old projects list their only skill. lua-cli still reads it.
	Skill entry                `yaml:"skill"`
	Lists map[string]yaml.Node `yaml:",inline"`
}

// An entry is a primitive's fields. The name of its id field depends on its kind.
type entry map[string]yaml.Node

func (e entry) text(field string) string {
	var text string
	if node, ok := e[field]; ok && node.Decode(&text) != nil {
		return ""
	}
	return text
}

// ParseConfig reads the text of a lua.skill.yaml.
func ParseConfig(data []byte) (Project, error) {
	var c config
	if err := yaml.Unmarshal(data, &c); err != nil {
		return Project{}, plain(err)
	}
	backup, _ := strconv.Atoi(c.Backup.ActiveVersion) // anything but a number is no backup
	p := Project{AgentID: c.Agent.AgentID, OrgID: c.Agent.OrgID, BackupVersion: backup}
	// The ids go into URLs, and into notes that the model reads on every prompt.
	if strings.ContainsFunc(p.AgentID+p.OrgID, notInID) {
		return Project{}, errors.New("agent.agentId and agent.orgId may hold only letters, digits and - _ . : @")
	}
	for _, section := range sections {
		var entries []entry
		if list, ok := c.Lists[section.list]; ok {
			if err := list.Decode(&entries); err != nil {
				return Project{}, fmt.Errorf("line %d: %s must be a list of entries that each have a name", list.Line,
					section.list)
			}
		}
		for _, e := range entries {
			if name := e.text("name"); name != "" {
				p.Primitives = append(p.Primitives,
					Primitive{section.kind, name, e.text("version"), e.text(section.id)})
			}
		}
		if section.kind == Skill && len(entries) == 0 && c.Skill != nil {
			name := cmp.Or(c.Skill.text("name"), "unnamed-skill")
			p.Primitives = append(p.Primitives,
				Primitive{Skill, name, c.Skill.text("version"), c.Skill.text(section.id)})
		}
	}
	return p, nil
}

func notInID(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.:@", r)
}

// plain keeps the line and cause of a YAML error, without Go's type names.
func plain(err error) error {
	mismatch, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if line, _, ok := strings.Cut(mismatch.Errors[0], ": cannot unmarshal"); ok {
		return fmt.Errorf("%s: this value does not have the shape that lua-cli writes", line)
	}
	return errors.New(mismatch.Errors[0])
}
