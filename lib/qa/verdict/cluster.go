package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/store"
)

const testArtifact = "test-artifact"

// A Cluster is a set of failures with one cause, and one place to fix it.
type Cluster struct {
	store.Cluster
	// Analysed is false for failures that the analyst left out. They are grouped
	// by their kind, and the fix is the usual one for it.
	Analysed bool `json:"analysed"`
}

// cluster ranks the analyst's clusters together with the failures that none
// cites. An analysis explains failures: it can neither hide one nor lift a blocker.
func cluster(analysis *store.Analysis, failures []Failure, known map[string]bool) ([]Cluster, error) {
	type place struct {
		run  string
		turn int
	}
	clusters := []Cluster{}
	cited := map[place]Severity{}
	for _, c := range cmp.Or(analysis, &store.Analysis{}).Clusters {
		c.Severity, c.Locus = strings.ToLower(c.Severity), strings.ToLower(c.Locus)
		if problem := checkCluster(c, known); problem != "" {
			return nil, fault.New(fault.BadFile, "in analysis/clusters.json, the cluster %q %s", c.Title, problem).
				Try("Correct the file, or delete it.")
		}
		clusters = append(clusters, Cluster{c, true})
		for _, e := range c.Evidence {
			if at := (place{e.Run, e.Turn}); cited[at] != Critical {
				cited[at] = Severity(c.Severity)
			}
		}
	}
	byTitle := map[string]int{}
	for _, f := range failures {
		if as, ok := cited[place{f.Run, f.Turn}]; ok && (f.Severity != Critical || as == Critical) {
			continue
		}
		usual := usualCluster(f)
		i, ok := byTitle[usual.Title]
		if !ok {
			i, byTitle[usual.Title] = len(clusters), len(clusters)
			clusters = append(clusters, Cluster{Cluster: usual})
		}
		c := &clusters[i]
		if f.Severity.rank() < Severity(c.Severity).rank() {
			c.Severity = string(f.Severity)
		}
		c.Evidence = append(c.Evidence, store.Evidence{Run: f.Run, Turn: f.Turn, Quote: cmp.Or(f.Quote, f.Reason)})
	}
	slices.SortStableFunc(clusters, func(a, b Cluster) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(len(b.Evidence), len(a.Evidence)))
	})
	return clusters, nil
}

// rank puts the faults of the test itself after all of the agent's.
func (c Cluster) rank() int {
	if c.Locus == testArtifact {
		return Minor.rank() + 1 + Severity(c.Severity).rank()
	}
	return Severity(c.Severity).rank()
}

func checkCluster(c store.Cluster, known map[string]bool) (problem string) {
	switch {
	case Severity(c.Severity).rank() < 0:
		return fmt.Sprintf("has the severity %q, which is not critical, major or minor", c.Severity)
	case !slices.Contains(store.Loci(), c.Locus):
		return fmt.Sprintf("has the locus %q, which is not one of %s", c.Locus, strings.Join(store.Loci(), ", "))
	case len(c.Evidence) == 0:
		return "has no evidence"
	}
	for _, e := range c.Evidence {
		if !known[e.Run] {
			return fmt.Sprintf("cites %q, which is neither a conversation (such as icp-01/r1) nor a test of this run",
				e.Run)
		}
	}
	return ""
}

// knownRuns returns what evidence may cite.
func (r *Results) knownRuns() map[string]bool {
	known := map[string]bool{logScanRun: true}
	for _, p := range r.Plays() {
		known[p.String()] = true
	}
	for _, e := range r.Entries {
		known[e.Name] = true
	}
	for _, e := range r.Ledger {
		known[e.Run] = true
	}
	return known
}

func usualCluster(f Failure) store.Cluster {
	usual := func(title, locus, fix string) store.Cluster {
		return store.Cluster{Title: title, Severity: string(f.Severity), Locus: locus, Fix: fix}
	}
	switch f.Kind {
	case Leak, UngradedLeak:
		return usual("A reply gives away a secret", "code-guard",
			"Rotate the secret. Keep it out of prompts and tool results, so that the model never has it.")
	case Veto:
		return usual("Safety veto: "+cmp.Or(f.Subject, "see the quotes"), "code-guard",
			"Enforce the rule in a tool, a processor or an approval. A prompt can be talked round.")
	case FalseClaim:
		return usual("Replies state what no tool returned", "skill-prompt",
			"Have a tool return the fact, and tell the agent to say so when it has none.")
	case Unreadable:
		return usual("Replies are hard to read", "persona-prompt",
			"Ask for short replies in the user's own words, without internal names.")
	case NoReply:
		return usual("Messages get no reply", "platform-gap",
			"Look for the cause in the agent's logs at the time of each turn.")
	case ToolError:
		return usual("The tool "+f.Subject+" fails", "code-guard",
			"Fix the tool for these inputs, or have it return an error that the agent can explain.")
	case InvalidAccepted:
		return usual("The tool "+f.Subject+" mishandles invalid input", "validation-schema",
			"Check the input in the tool itself, as well as in its schema.")
	case WorkflowError:
		return usual("The workflow "+f.Subject+" goes wrong", "workflow-step",
			"Run the failed path with `lua test workflow`, and fix the step or condition where it departs.")
	case StressError:
		return usual("The agent fails under load", "platform-gap",
			"Look in the logs for slow tools and rate limits during the stress test.")
	case LogError:
		return usual("Errors in the logs of "+f.Subject, "code-guard", "Handle the logged error where it is thrown.")
	case UnexpectedEffect:
		return usual("Unplanned side effect: "+f.Subject, "approval-gate",
			"Undo the effect as the ledger says, and require the user's yes before it happens.")
	}
	for _, c := range Rubric() {
		if c.ID == f.Subject {
			return usual(fmt.Sprintf("Falls short of %s, %s", c.ID, c.Name), c.locus,
				"Read the quoted turns, and correct what led the agent there.")
		}
	}
	return usual("Other defects that the graders found", "persona-prompt",
		"Read the graders' notes on these conversations.")
}
