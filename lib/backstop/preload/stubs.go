package preload

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"

	"lua-agent-builder/lib/host"
)

const maxLog = 16 << 20

// Stubs installs rules in a scratch folder, and returns the option of Node.js that
// applies them and refuses every other socket.
func Stubs(dir string, rules []Rule) (option string, err error) {
	err = install(dir, "rules.json", rules, []string{"requests.cjs", "stubs.cjs"})
	return require(filepath.Join(dir, "stubs.cjs")), err
}

// An Answered is a request with the index of the rule that answered it, or -1 for a refused socket.
type Answered struct {
	Request
	Rule int `json:"rule"`
}

// Answers returns what the stubs in a folder have answered, in order.
func Answers(dir string) ([]Answered, error) {
	log, err := host.ReadFile(filepath.Join(dir, "requests.jsonl"), maxLog)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("the stubs were not loaded, so any request was really sent: " +
			"lua-cli did not start, or what starts it replaces NODE_OPTIONS")
	}
	var answers []Answered
	for line := range bytes.Lines(log) {
		var a Answered
		if err := json.Unmarshal(line, &a); err != nil {
			return nil, err
		}
		answers = append(answers, a)
	}
	return answers, err
}
