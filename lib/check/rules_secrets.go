package check

import (
	"slices"
	"strings"
	"unicode"

	ts "lua-agent-builder/lib/check/typescript"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/secret"
)

var secretRules = []Rule{{
	Code: "LITERAL_SECRET", Severity: Error, find: findLiteralSecrets,
	Why:  "The source goes to Git, and to the platform with every push. The value is never shown.",
	Fix:  "Read it with `env('NAME')`, set it with `/lua-env`, and replace the key.",
	Hit:  "const apiKey = 'q7Lm2Zp9Xw4Rt8Kd'",
	Miss: "const apiKey = env('CRM_API_KEY')",
}, {
	Code: "SECRET_FALLBACK", Severity: Warning, find: findSecretFallbacks,
	Why:  "If the variable is not set, a value that anyone can read in the source becomes the secret.",
	Fix:  "Throw an error that names the missing variable.",
	Hit:  "env('WEBHOOK_TOKEN') || 'your-secret-key'",
	Miss: "env('REGION') || 'eu-west'",
}, {
	Code: "SECRET_EXPOSED", Severity: Warning, find: findExposedSecrets,
	Why:  "Logs are kept on the platform, and a result goes to the model or the caller.",
	Fix:  "Leave the value out. Say at most whether it is set.",
	Hit:  "const key = env('CRM_API_KEY'); console.log(`using ${key}`)",
	Miss: "const key = env('CRM_API_KEY'); console.log(`has a key: ${!!key}`)",
}}

func findLiteralSecrets(p *pass) {
	// WEBHOOK_SECRET covers these, which lua-cli wants as literals, unless one is plainly a vendor's.
	var signingKeys []*ts.Node
	for _, webhook := range p.ofKind(project.Webhook) {
		signingKeys = append(signingKeys, webhook.prop("secret").Value())
	}
	for _, n := range p.nodes {
		if !n.IsText() || n.Top().Is(ts.Import) {
			continue
		}
		name, value := holder(n), p.secretByShape(n.Text)
		if slices.Contains(signingKeys, n) {
			p.secrets = append(p.secrets, n.Text)
		} else if value == "" {
			value = secretByName(name, n.Text)
		}
		if value == "" {
			continue
		}
		p.secrets = append(p.secrets, value)
		if name == "" {
			p.report(n, "this string holds a secret")
		} else {
			p.report(n, "`%s` holds a secret", name)
		}
	}
	for _, file := range p.program.Files {
		for i, line := range file.Lines {
			if isComment(line) && p.secretByShape(line) != "" {
				p.reportLine(file.Path, i+1, p.usersOfFile(file.Path), "this comment holds a secret")
			}
		}
	}
}

// secretByShape returns a service's key, or one of the user's own credentials, that a text holds. It goes word by
// word, since in prose a label such as "password:" proves nothing.
func (p *pass) secretByShape(text string) string {
	const shortest, shortestPEM = 12, 100
	if _, body, found := strings.Cut(text, "PRIVATE KEY-----"); found && len(body) > shortestPEM {
		return strings.TrimSpace(body)
	}
	for word := range strings.FieldsSeq(text) {
		if len(word) < shortest {
			continue
		}
		before, after, found := strings.Cut(p.redactor.In(redact.Logs).Text(word), redact.Mark)
		if !found || strings.Contains(word, redact.Mark) {
			continue
		}
		if value := strings.TrimSuffix(strings.TrimPrefix(word, before), after); looksGenerated(value) {
			return value
		}
	}
	return ""
}

var authSchemes = []string{"Bearer", "Basic", "Token", "Bot"}

// secretByName returns the value if the name that holds it says that it is a secret, and it looks like one.
func secretByName(name, value string) string {
	const shortest, shortestUnderWeakName = 10, 20
	lower, label := strings.ToLower(name), secret.LabelOf(name)
	if scheme, rest, found := strings.Cut(value, " "); found && slices.Contains(authSchemes, scheme) {
		value, label = rest, secret.StrongLabel
	}
	isPosition := strings.Contains(lower, "page") || strings.Contains(lower, "cursor") ||
		label == secret.WeakLabel && strings.Contains(lower, "sheet")
	isPublic := strings.Contains(lower, "public") || strings.Contains(lower, "publishable")
	isName := strings.Contains(value, "_") && value == strings.ToUpper(value)
	// A vault's path, such as projects/42/secrets/crm, has whole words and numbers where base64 would mix them.
	runs := strings.FieldsFunc(value, isSeparator)
	isPath := strings.Count(value, "/") >= 2 && !slices.ContainsFunc(runs, looksGenerated)
	if len(value) < shortest || !looksGenerated(value) || strings.ContainsFunc(value, unicode.IsSpace) ||
		isPosition || isPublic || isName || isPath || hasAnyPrefix(value, "/", "./", "http", "0x", "pk_") {
		return ""
	}
	isRandom := slices.ContainsFunc(runs, func(run string) bool {
		return len(run) >= shortestUnderWeakName && looksGenerated(run)
	})
	if label >= secret.StrongLabel || label == secret.WeakLabel && isRandom {
		return value
	}
	return ""
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// looksGenerated tells a secret from a word, a version, a placeholder and a piece of a template.
func looksGenerated(value string) bool {
	digits, capitals := 0, 0
	for _, r := range value {
		if unicode.IsDigit(r) {
			digits++
		} else if unicode.IsUpper(r) {
			capitals++
		}
	}
	isMixed := digits >= 2 || capitals*3 >= len(value) && value != strings.ToUpper(value)
	return isMixed && strings.ContainsFunc(value, unicode.IsLetter) && !strings.Contains(value, "${") &&
		!secret.IsPlaceholder(value)
}

// holder returns the name that a literal is assigned to, set under, compared with, or a fallback for.
func holder(literal *ts.Node) string {
	parent := literal.Parent
	switch {
	case literal.Field == "initializer":
		return parent.Name()
	case parent.IsOperator("||", "??") && envName(literal.Other()) != "":
		return envName(literal.Other())
	case parent.IsOperator("||", "??"):
		return holder(parent)
	case parent.IsOperator("="), parent.IsComparison():
		return literal.Other().Name()
	case literal == parent.Arg(1) && slices.Contains([]string{"set", "append", "setHeader"}, parent.Method()):
		name, _ := parent.Arg(0).Str()
		return name
	}
	return ""
}

func isSecretName(name string) bool { return secret.LabelOf(name) >= secret.StrongLabel }

// secretVariable returns the secret variable that an expression reads, or "".
func secretVariable(n *ts.Node) string {
	name := envName(n)
	isIdentifier := hasAnySuffix(name, "PROJECT_KEY", "SPACE_KEY", "TEAM_KEY", "SITE_KEY", "SORT_KEY", "CACHE_KEY")
	if isSecretName(name) || secret.IsName(name) && strings.HasSuffix(name, "_KEY") && !isIdentifier {
		return name
	}
	return ""
}

func findSecretFallbacks(p *pass) {
	for _, n := range p.nodes {
		if !n.IsOperator("||", "??") {
			continue
		}
		name := secretVariable(n.Get("left"))
		// A fallback that looks real is a LITERAL_SECRET.
		if fallback, _ := n.Get("right").Str(); name != "" && fallback != "" && !slices.Contains(p.secrets, fallback) {
			p.report(n, "%s falls back to a fixed value", name)
		}
	}
}

func findExposedSecrets(p *pass) {
	expose := func(value *ts.Node, how string) {
		for _, piece := range pieces(value) {
			if name := secretVariable(piece); name != "" {
				p.report(value, "the value of %s is %s", name, how)
			}
		}
	}
	for _, call := range p.nodes {
		if call.Method() != "" && isGlobal(call.Callee().Callee(), "console") {
			for _, argument := range call.Children[1:] {
				expose(argument, "logged")
			}
		}
	}
	var handlers []*ts.Node
	for _, it := range p.ofKind(project.Tool, project.Webhook, project.Job) {
		handlers = append(handlers, it.function("execute"))
	}
	for _, r := range p.routes() {
		handlers = append(handlers, r.handler)
	}
	for _, handler := range handlers {
		for _, value := range handler.Returned() {
			if sdkCall(value) == "json" {
				value = value.Arg(0)
			}
			expose(value, "returned")
		}
	}
}
