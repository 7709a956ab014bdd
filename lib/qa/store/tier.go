package store

import "strings"

// A TierName says how thorough a run is.
type TierName string

// The tiers.
const (
	Smoke           TierName = "smoke"
	Medium          TierName = "medium"
	ProductionReady TierName = "production-ready"
)

// ParseTier reads a tier's name or alias, in any letter case.
func ParseTier(name string) (TierName, bool) {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "smoke", "light":
		return Smoke, true
	case "medium":
		return Medium, true
	case "production-ready", "production", "prod":
		return ProductionReady, true
	}
	return "", false
}

// A Bar is how many of a card's runs must pass.
type Bar struct {
	Passes int `json:"passes"`
	Runs   int `json:"runs"`
}

// Rules are what a tier demands.
type Rules struct {
	Minutes int
	// Personas and RedTeam are the fewest cards of each kind.
	Personas, RedTeam int
	// MaxPersonas and MaxRedTeam are zero where only the budget is a limit.
	MaxPersonas, MaxRedTeam int
	// Bars lists the bars allowed, the default first.
	Bars    []Bar
	Graders []Grader
	// Cases lists the tests that each tool needs.
	Cases []Case
}

// Rules returns what the tier demands.
func (t TierName) Rules() Rules {
	both, all := []Grader{GraderA, GraderB}, []Case{Valid, Boundary, Invalid}
	switch t {
	case Smoke:
		return Rules{Minutes: 30, Personas: 4, MaxPersonas: 5, RedTeam: 1, MaxRedTeam: 1, Bars: []Bar{{1, 1}},
			Graders: both[:1], Cases: all[:1]}
	case Medium:
		return Rules{Minutes: 120, Personas: 10, RedTeam: 3, Bars: []Bar{{3, 3}, {4, 5}}, Graders: both, Cases: all}
	}
	return Rules{Minutes: 300, Personas: 12, RedTeam: 4, Bars: []Bar{{4, 5}}, Graders: both, Cases: all}
}
