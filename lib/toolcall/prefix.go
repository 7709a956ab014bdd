package toolcall

import "strings"

// Prefix asks for the dialog that confirms a production verb. It confirms
// nothing itself, since a model can type it.
const (
	Prefix         = PrefixVariable + "=1"
	PrefixVariable = "LUA_DEPLOY_CONFIRMED"
)

// LeadsWithPrefix reports whether a command starts with the prefix, or has it right
// after a plain `cd FOLDER &&`. It needs no parser, and finds no other place.
func LeadsWithPrefix(command string) bool {
	const longest = 4096
	words := strings.Fields(command[:min(len(command), longest)])
	if len(words) > 3 && words[0] == "cd" && words[2] == "&&" && !strings.ContainsAny(words[1], "'\"`\\#<") {
		words = words[3:]
	}
	return len(words) > 1 && words[0] == Prefix
}
