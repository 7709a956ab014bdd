package check

// A Rule is one kind of fault.
type Rule struct {
	Code     string
	Severity Severity
	// Why is the harm, and Fix what to do. Both are Markdown sentences.
	Why, Fix string
	// Hit is code that breaks the rule, and Miss is nearly the same code, which does not. Tests run both.
	Hit, Miss string
	// Stated marks a rule that rests on the word of the platform's maker, and not on what lua-cli 3.37.0 does.
	Stated bool

	find func(*pass)
}

// A Group is the rules on one subject.
type Group struct {
	Title string
	Rules []Rule
}

// Groups returns every rule.
func Groups() []Group {
	return []Group{
		{"Types and imports", typeRules},
		{"What the compile leaves out", compileRules},
		{"Secrets", secretRules},
		{"Webhooks and triggers", webhookRules},
		{"Jobs", jobRules},
		{"Models and channels", agentRules},
		{"The platform's APIs", apiRules},
		{"The runtime", runtimeRules},
		{"A web app's routes", routeRules},
		{"A web app's pages", pageRules},
		{"Waivers", waiverRules},
	}
}
