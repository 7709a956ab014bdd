package verdict

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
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
	case !text.Listed(store.Loci, c.Locus):
		return fmt.Sprintf("has the locus %q, which is not one of %s", c.Locus, store.Loci)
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

// advice has a row for each kind of failure: the title of its cluster, the usual locus and the usual fix.
//
//go:embed advice.tsv
var advice string

func usualCluster(f Failure) store.Cluster {
	usual := func(title, locus, fix string) store.Cluster {
		return store.Cluster{Title: title, Severity: string(f.Severity), Locus: locus, Fix: fix}
	}
	for line := range strings.Lines(advice) {
		if row := strings.Split(strings.TrimSpace(line), "\t"); text.Listed(row[0], string(f.Kind)) {
			return usual(strings.Replace(row[1], "%s", cmp.Or(f.Subject, "see the quotes"), 1), row[2], row[3])
		}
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
