// Package preload is the code that runs inside lua-cli's Node.js process, and the
// table of rules by which it answers requests. It decides nothing itself.
//
// The files are embedded and copied out, because every Node.js program fails to
// start while NODE_OPTIONS names a file that an update of the plugin has removed.
package preload

import (
	"embed"
	"encoding/json"
	"hash/fnv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"lua-agent-builder/lib/host"
)

//go:embed *.cjs
var files embed.FS

// Backstop installs the backstop under a folder that must be writable, and returns
// the option of Node.js that loads it. judge is the path of lua-builder.
//
// The ticket rides in the option, as a folder that ".." leaves again, because
// task runners that filter the environment keep NODE_OPTIONS.
func Backstop(folder, judge, ticket string) (option string, err error) {
	names := []string{"requests.cjs", "guard.cjs", "every.cjs"}
	sum := fnv.New64a()
	sum.Write([]byte(judge))
	for _, name := range names {
		sum.Write(source(name))
	}
	dir := filepath.Join(folder, "preload", strconv.FormatUint(sum.Sum64(), 16))
	// The entry is written last. Touching it shows both that all is there and that the folder is writable.
	if now := time.Now(); !filepath.IsAbs(dir) || os.Chtimes(filepath.Join(dir, "every.cjs"), now, now) != nil {
		if err := install(dir, "judge.json", judge, names); err != nil {
			return "", err
		}
	}
	return require(dir + "/call-" + ticket + "/../every.cjs"), nil
}

// LoadsBackstop reports whether Node.js loads the backstop under an environment.
func LoadsBackstop(env host.Env) bool {
	return strings.Contains(env.Get("NODE_OPTIONS"), "/../every.cjs")
}

func install[T any](dir, settingsName string, settings T, names []string) error {
	encoded, err := json.Marshal(settings)
	if err == nil {
		err = host.WriteFile(filepath.Join(dir, settingsName), encoded, host.Private)
	}
	for _, name := range names {
		if err == nil {
			err = host.WriteFile(filepath.Join(dir, name), source(name), host.Private)
		}
	}
	return err
}

func source(name string) []byte {
	code, _ := files.ReadFile(name) // it is embedded
	return code
}

func require(path string) string {
	path = filepath.ToSlash(path)
	if strings.ContainsAny(path, ` "\`) {
		path = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
	}
	return "--require " + path
}
