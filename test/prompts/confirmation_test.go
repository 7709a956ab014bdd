package prompts

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/luacli"
)

const question = "AskUserQuestion"

// interviews are the commands that the contract lets ask more than once.
var interviews = []string{"lua-auth", "lua-doctor", "lua-init", "lua-qa"}

// dialogOnly are the commands whose one prompt, by the contract, is the dialog.
var dialogOnly = []string{"lua-env", "lua-integrations", "lua-workflow"}

var (
	seeksConsent    = regexp.MustCompile(`(?i)\b(confirm|approv|consent|go ahead|proceed|sure)`)
	promisesADialog = regexp.MustCompile(`(?i)\bdialog\b.*\bconfirmation\b`)
)

// confirmationFaults returns the ways in which a command could confirm a change
// twice, or promise a confirmation that never comes.
func (j judge) confirmationFaults(p page) (faults []string) {
	switch asked := strings.Count(p.body, question); {
	case slices.Contains(interviews, p.Name):
		return nil
	case asked > 1:
		faults = append(faults, "asks more than one question")
	case asked > 0 && slices.Contains(dialogOnly, p.Name):
		faults = append(faults, "asks a question beside its dialog")
	}
	if slices.ContainsFunc(p.toSend(), j.asks) {
		if !strings.Contains(p.body, "dialog") {
			faults = append(faults, "does not say that the dialog is the confirmation")
		}
		for _, sentence := range sentenceEnd.Split(p.body, -1) {
			if strings.Contains(sentence, question) && seeksConsent.MatchString(sentence) {
				faults = append(faults, "confirms on top of the gate's dialog")
			}
		}
	}
	for _, s := range p.snippets() {
		for _, l := range s.lines() {
			if s.Block && promisesADialog.MatchString(s.Sentence) && !j.asks(l) && !l.hasAskRule() {
				faults = append(faults, "promises a dialog for "+l.String())
			}
		}
	}
	return faults
}

func (l line) hasAskRule() bool {
	_, args := l.split()
	return l.isLuaCLI() && luacli.Parse(args).Row.Tier == luacli.AskTier
}

func TestEachCommandConfirmsOnce(t *testing.T) {
	j := newJudge(t)
	for _, p := range slashCommands(t) {
		for _, fault := range j.confirmationFaults(p) {
			t.Errorf("%s %s", p.path, fault)
		}
	}
}

func TestConfirmationCheckFindsMistakes(t *testing.T) {
	j := newJudge(t)
	for body, want := range map[string][]string{
		"Use AskUserQuestion for the name. Send `lua push all --force`, which raises a dialog.": nil,
		"Confirm with AskUserQuestion. Send `lua push all --force`, which raises a dialog.":     {"confirms on top of the gate's dialog"},
		"Use AskUserQuestion for the type. Use AskUserQuestion for the name.":                   {"asks more than one question"},
		"Send `lua push all --force`.":                                      {"does not say that the dialog is the confirmation"},
		"Its dialog is the confirmation.\n\n```sh\nlua version create\n```": {"promises a dialog for lua version create"},
	} {
		if diff := cmp.Diff(want, j.confirmationFaults(page{Name: "lua-sample", body: body})); diff != "" {
			t.Errorf("%q (-want +got):\n%s", body, diff)
		}
	}
}

// Only the deploy pilot may lead to a dialog of the gate from inside a subagent.
func TestBuildingSubagentsChangeNothingLive(t *testing.T) {
	j := newJudge(t)
	for _, p := range subagents(t) {
		if i := slices.IndexFunc(p.toSend(), j.asks); i >= 0 && p.Name != "lua-deploy-pilot" {
			t.Errorf("%s sends %s, which the gate asks about", p.path, p.toSend()[i])
		}
	}
}
