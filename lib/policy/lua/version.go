package lua

import (
	"strings"

	"lua-agent-builder/lib/luacli"
)

// VersionNote warns the model before a push numbers a version 0.x, which can come after higher ones.
func VersionNote(call luacli.Call) string {
	version, _ := call.Value("--set-version")
	if verb, _, _ := strings.Cut(call.Row.Verb, " "); call.Status == luacli.Inert || verb != "push" ||
		!strings.HasPrefix(version.Prefix(), "0.") {
		return ""
	}
	return "[lua] This push sets a 0.x version. To the platform `latest` means the newest version, not the highest, " +
		"so deploying `latest` will pick this one even if a 1.x exists."
}
