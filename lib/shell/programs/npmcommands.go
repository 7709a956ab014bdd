package programs

import (
	"strings"
	"unicode"
)

// npmAliases lists, for each command of npm that may run a script, the names that it has
// and the shortest beginning of one that npm takes for it.
var npmAliases = [...]struct{ command, names, shortest string }{
	{"run", "run-script rum urn", "ru"},
	{"install", "add i in ins inst insta instal isnt isnta isntal isntall", ""},
	{"ci", "clean-install ic install-clean isntall-clean", ""},
	{"install-test", "it cit sit install-ci-test clean-install-test", "install-t"},
	{"test", "t tst", "tes"},
	{"update", "up upgrade udpate", "upd"},
	{"uninstall", "r rm remove un unlink", "uni"},
	{"rebuild", "rb", "reb"},
	{"restart", "", "res"},
	{"stop", "", "sto"},
	{"exec", "x", "exe"},
	{"link", "ln", "lin"},
	{"dedupe", "ddp", "ded"},
	{"publish", "", "pu"},
	{"version", "verison", "ve"}, //nolint:misspell // npm takes this spelling
}

// npmCommand returns the command that npm takes a word for, such as "run" for "runScript".
func npmCommand(written string) string {
	var name strings.Builder
	for _, r := range written {
		if unicode.IsUpper(r) {
			name.WriteByte('-')
		}
		name.WriteRune(unicode.ToLower(r))
	}
	for _, a := range npmAliases {
		begins := strings.Contains(" "+a.command+" "+a.names, " "+name.String())
		if listed(a.names, name.String()) || begins && a.shortest != "" &&
			strings.HasPrefix(name.String(), a.shortest) {
			return a.command
		}
	}
	return written
}
