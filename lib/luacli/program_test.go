package luacli

import (
	"strings"
	"testing"
)

func TestIdentify(t *testing.T) {
	checkEach(t, func(line string) Identity {
		argv := words(line)
		return Identify(argv[0], argv[1:])
	}, map[string]Identity{
		"lua deploy":                             CLI,
		"LUA.EXE describe":                       CLI,
		"lua --ci launch":                        CLI,
		"lua -- version":                         CLI,
		`C:\npm\lua.cmd x`:                       CLI,
		`"$X"/bin/HeyLua x`:                      CLI,
		"lua-ai.ps1":                             CLI,
		"./node_modules/.bin/lua x":              CLI,
		"lua-cli@3.37.0 x":                       CLI,
		`lua-cli@"$X" x`:                         CLI,
		"node_modules/lua-cli x":                 CLI,
		"node_modules/lua-cli/dist/./index.js x": CLI,

		"lua launch": InProject,
		`lua "$X"`:   InProject,
		"lua $X":     InProject,

		"lua":                Other,
		"lua -":              Other,
		"lua -e deploy":      Other,
		"lua deploy.lua all": Other,
		"lua -- deploy.lua":  Other,
		`lua "$X"_spec.lua`:  Other,
		`lua spec/"$X"`:      Other,
		"luajit deploy":      Other,
		"lua5.1 deploy":      Other,
		"lua.lua deploy":     Other,
		"lua-client deploy":  Other,
		"dist/index.js":      Other,
		`"$X" deploy`:        Other,
	})
}

func TestIsWebAppCommand(t *testing.T) {
	const npm = "npm --prefix src/apps/shop-2/web "
	checkEach(t, IsWebAppCommand, map[string]bool{
		"lua apps new shop-2":                                      true,
		npm + "install --ignore-scripts":                           true,
		npm + "install --ignore-scripts @lua-ai-global/app-client": true,
		npm + "run typecheck":                                      true,
		npm + "run build":                                          true,
		"lua apps new " + strings.Repeat("a", 63):                  true,

		"lua apps new " + strings.Repeat("a", 64): false,
		"lua apps new ":                          false,
		"lua apps new 2shop":                     false,
		"lua apps new Shop":                      false,
		"lua apps new shop\n":                    false,
		"lua apps new a;b":                       false,
		npm + "install":                          false,
		npm + "install --ignore-scripts x":       false,
		npm + "run build && ls":                  false,
		"npm --prefix src/apps/../web run build": false,
		"npm --prefix src/apps/a/web --prefix b/web run build": false,
		"shop/web run build": false,
	})
}
