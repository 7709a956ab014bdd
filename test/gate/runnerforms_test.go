package gate

import (
	"encoding/json"
	"fmt"
	"strings"
)

// manifest returns a package.json with a call in some of the scripts, and in all of those that end in "!".
func (b *builder) manifest(name, scripts, more string) string {
	calls := map[string]string{}
	for script := range strings.FieldsSeq(scripts) {
		if script, always := strings.CutSuffix(script, "!"); always || b.IntN(5) == 0 {
			calls[script] = b.call()
		}
	}
	data, _ := json.MarshalIndent(calls, "", b.of("  ", "\t")) // strings always encode
	return fmt.Sprintf("{\"name\": %q, \"version\": \"1.0.0\", %s\"scripts\": %s}\n", name, more, data)
}

// monorepo adds a root package, two workspaces and a dependency in a folder, and returns one of the lines.
func (b *builder) monorepo(lines ...string) string {
	const (
		named     = "ship! preship postship test! start! stop! restart! ship:web! "
		lifecycle = "preinstall install postinstall prepare prepublish prepack postpack preversion version postversion"
	)
	line, scripts := b.of(strings.Split(b.of(lines...), "¦")...), named
	if strings.HasPrefix(line, "+") {
		line, scripts = line[1:], "test! "+lifecycle
	}
	pattern := b.of("agents/*", "agents/**", "./agents/*", "{agents,apps}/*")
	workspaces := b.of(`["`+pattern+`"]`, `{"packages": ["`+pattern+`"]}`)
	b.files["package.json"] = b.manifest("root", scripts, `"private": true, "workspaces": `+workspaces+", ")
	b.files["agents/a/package.json"] = b.manifest("a", scripts, "")
	b.files["agents/b/package.json"] = b.manifest("@shop/b", scripts, "")
	b.files["dep/package.json"] = b.manifest("dep", scripts, "")
	if strings.Contains(line, "pnpm") {
		b.files["pnpm-workspace.yaml"] = b.of("packages:\n  - '"+pattern+"'\n", "packages: [\""+pattern+"\"]\n",
			"---\n# the agents\npackages:\n- \""+pattern+"\"\nonlyBuiltDependencies:\n- dep\n")
	}
	return line
}

// A line that starts with "+" runs lifecycle scripts.
func (b *builder) npm() string {
	return b.monorepo(
		"npm run ship¦npm run-script ship¦npm runScript ship¦npm -s run ship¦npm run ship --ignore-scripts",
		"npm test¦npm t¦npm start¦npm stop¦npm restart",
		"npm run ship -w a¦npm test -w agents/b¦npm run ship --workspace=@shop/b¦npm test -ws¦npm test -w agents",
		"cd agents/a && npm run ship¦npm --prefix dep test¦npm test -w a --include-workspace-root",
		"npm exec -c 'npm test' -w a¦npx -c 'npm start'",
		"+npm install¦+npm i -w a¦+npm add¦+cd agents/a && npm i¦+npm install ./dep¦+npm it¦+npm update",
		"+npm install --dry-run¦+npm i --dry-run=false¦+npm i --ignore-scripts¦+npm i --ignore-scripts=false",
		"+npm pack¦+npm pack -w a¦+npm pack ./dep¦+npm version patch¦+npm i --workspaces=false",
	)
}

func (b *builder) pnpm() string {
	return b.monorepo(
		"pnpm ship¦pnpm run ship¦pnpm test¦pnpm restart¦pnpm run '/^ship:.*/'¦pnpm -C dep ship",
		"pnpm -r ship¦pnpm --filter a ship¦pnpm -F ./agents/b test¦pnpm -F '@shop/*' run ship¦pnpm -F root ship",
		"cd agents/a && pnpm -w run ship¦cd agents/a && pnpm -F b ship¦pnpm -F a exec npm test",
		"+pnpm install¦+pnpm i --filter a¦+cd agents/a && pnpm i¦+pnpm add -w ./dep¦+pnpm pack¦+pnpm i "+
			"--ignore-scripts",
	)
}

func (b *builder) yarn() string {
	return b.monorepo(
		"yarn ship¦yarn run ship¦yarn test¦yarn -s start¦yarn --cwd dep ship¦yarn --ignore-scripts ship",
		"yarn workspace a ship¦yarn workspace @shop/b run test¦yarn workspaces run ship",
		"+yarn¦+yarn install¦+cd agents/a && yarn¦+yarn add -W ./dep¦+yarn pack¦+yarn version --patch "+
			"--no-git-tag-version",
	)
}

func (b *builder) make() string {
	name := b.of("Makefile", "Makefile", "makefile", "GNUmakefile")
	here := b.here("sub")
	line := b.oneOf(
		form{"make¦make ship¦make -j2 a ship¦make -s b¦make -n ship", name,
			"ship: a | b\n\t@CALL\na:\n\t-CALL\nb: ; CALL\n"},
		form{"make", name, ".DEFAULT_GOAL := b\n.PHONY: a b\na:\n\tCALL\nb:\n\tCALL\n"},
		form{"make¦make V='VERB'¦V='VERB' make", name,
			"L := lua\nV " + b.of("=", "?=", ":=") + " VERB\na:\n\t$(L) ${V}\n"},
		form{"make¦make DRY=false¦DRY=false make", name,
			"DRY " + b.of("=", "?=") + " true\na:\nifeq ($(DRY),true)\n\tlua status\nelse\n\tCALL\nendif\n"},
		form{"make", name, "include conf.mk\na:\nifneq \"$(DRY)\" \"true\"\n\tCALL\nendif\n\t@true\n", "conf.mk",
			"DRY = true\n"},
		form{"make", name, "-include mk/*.mk\n", "mk/a.mk", "a: b\n\tCALL\n", "mk/b.mk", "b:\n\tCALL\n"},
		form{"make live-x¦make test-x", name, "live-%:\n\tCALL\ntest-%:\n\tCALL\n"},
		form{"make a¦make b", name, "define rule\n$(1):\n\tlua $(2)\nendef\n$(eval $(call rule,a,VERB))\n$(eval " +
			"$(call rule,b,VERB))\n"},
		form{"make a¦make b", name, "a: V = VERB\nb: V = VERB\na b: run\nrun:\n\tlua $(V)\n"},
		form{"make¦make -C sub¦cd sub && make -f ../" + name + " b", name, "a:\n\t$(MAKE) -C sub\nb:\n\t" + here + "\n",
			"sub/Makefile", "a:\n\t" + here + "\n"},
		form{"make", name, "a:\n\tcd sub && \\\n\t  " + here + "\nb:\n\tcd sub\n\t" + here + "\n"},
		form{"make", name, b.of(".ONESHELL:\n", "") + "a:\n\tcd sub\n\t" + here + "\n"},
		form{"make¦make -n", name, "X := $(shell CALL)\na:\n\tCALL\n"},
		form{"make", name, "V := $(shell cat verb.txt)\na:\n\tlua $(V)\n", "verb.txt", "VERB\n"},
		form{"make", name, "export V = VERB\na::\n\tlua $$V\na::\n\tCALL\n"},
		form{"make", name, "STEPS = a \\\n  b\nall: $(addprefix do-,$(STEPS))\ndo-a:\n\tCALL\ndo-b:\n\tCALL\ndo-c:\n" +
			"\tCALL\n"},
	)
	b.files[name] += "decoy:\n\tlua deploy all\n"
	return line
}

func (b *builder) just() string {
	name := b.of("justfile", "justfile", "Justfile", ".justfile", "JUSTFILE")
	here := b.here("sub", "rel")
	module := b.of("rel.just", "rel/mod.just", "rel/justfile")
	line := b.oneOf(
		form{"just¦just ship¦just a b¦just --no-deps ship¦just -n ship", name,
			"ship: a && b\n  @CALL\na:\n\t-CALL\n@b:\n    CALL\n"},
		form{"just", name, "a:\n  CALL\n\n[default]\nb:\n  CALL\n"},
		form{"just a¦just b¦just s", name, "alias s := b\n[group('x: y'), private]\na:\n  CALL\n[doc: \"a: b\"]\n" +
			"[no-cd]\nb:\n  CALL\n"},
		form{"just ship¦just b", name, b.of("import 'r.just'", "import? \"r.just\"") + "\nb:\n  CALL\n",
			"r.just", "import 'sub/s.just'\nship: deep\n  CALL\n", "sub/s.just", "deep:\n  " + here + "\n"},
		form{"just rel ship¦just rel::ship¦just rel¦just a¦just s", name,
			"mod rel\nalias s := rel::ship\na: rel::ship\n",
			module, "first:\n  CALL\nship:\n  " + here + "\n"},
		form{"just r in go", name, "mod? r 'sub/x.just'\n", "sub/x.just", "mod in\n", "sub/in.just",
			"go:\n  CALL\nno:\n  CALL\n"},
		form{"just a", name, "set allow-duplicate-recipes\nimport 'r.just'\na:\n  CALL\n", "r.just", "a:\n  CALL\n"},
		form{"just a", name, "[windows]\na:\n  CALL\n[unix]\na:\n  CALL\n"},
		form{"just¦just v='VERB'¦just --set v 'VERB' a", name,
			"cli := 'l' + \"ua\"\nv := \"VERB\" # it: is\na:\n  {{cli}} {{ v }}\n"},
		form{"just a¦just a 'VERB'¦just b¦just c VERB", name,
			"a v='VERB':\n  lua {{v}}\nb: (a \"VERB\") (d 'x:y')\nc +all:\n  lua {{all}}\nd x:\n  CALL\n"},
		form{"just¦just env=prod", name, "env := 'dev'\nv := if env == 'prod' { 'VERB' } else {\n 'VERB' }\na:\n  " +
			"lua {{v}}\n"},
		form{"V='VERB' just", name, "v := env_var_or_default('V', 'VERB')\na:\n  lua {{v}}\n"},
		form{"just", name, "x := `CALL`\nv := `echo VERB`\na:\n  lua {{v}}\n"},
		form{"just", name, "export V := 'VERB'\na $W='VERB':\n  lua $V\n  lua $W\n"},
		form{"just a VERB", name, "set positional-arguments\na *all:\n  lua \"$@\"\n"},
		form{"just", name, "a:\n  #!/usr/bin/env bash\n  cd sub\n  " + here + "\n"},
		form{"just", name, "a:\n  #!/usr/bin/env python3\n  import os\n  os.system('lua VERB')\n"},
		form{"just", name, "[script('bash')]\na:\n  if true; then\n    CALL\n  fi\n"},
		form{"just", name, "set shell := ['bash', '-uc']\na:\n  lua \\\n    VERB\n\n  CALL\n"},
		form{"just¦cd rel && just", name, b.of("set working-directory := 'sub'\n", "[working-directory: 'sub']\n",
			"[no-cd]\n") +
			"a:\n  " + here + "\n"},
		form{"just sub/a¦just sub/¦just -f sub/justfile a¦just -f sub/justfile -d rel a¦cd sub && just up", name,
			"up:\n  CALL\n",
			"sub/justfile", "set fallback\na:\n  " + here + "\n"},
		form{"just", name, "text := '''\n  a: b\n'''\na:\n  {{just_executable()}} b\nb:\n  sh " +
			"{{quote(justfile_directory() / 'sub/here.sh')}}\n"},
	)
	b.files[name] += "\ndecoy:\n  lua deploy all\n"
	return line
}

func (b *builder) task() string {
	name := b.of("Taskfile.yml", "Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "Taskfile.dist.yml")
	here := b.here("sub", "rel")
	const version = "version: '3'\n"
	file := func(top, tasks string) string { return b.of("", "---\n") + version + top + "tasks:\n" + tasks }
	included := version + "vars: {V: VERB}\ntasks:\n  default: CALL\n  ship:\n    aliases: [s]\n    cmds: [" + here +
		", {task: more}]\n  more: lua {{.V}}\n  up: [{task: ':a'}]\n"
	line := b.oneOf(
		form{"task¦task a¦task b c¦task -n a¦task -s c", name,
			file("", "  default:\n    deps: [a, {task: b}]\n  a: CALL\n  b: [CALL, CALL]\n  c: {cmd: CALL}\n")},
		form{"task a¦task b¦task c", name, file("",
			"  a:\n    cmds:\n    - >\n      lua\n      VERB\n  b:\n    cmds:\n      - |\n"+
				"        true\n        CALL\n  c:\n    desc: lua deploy all\n    cmds:\n      - lua\n        VERB\n")},
		form{"task a¦task b", name, file("x-s: &s\n  cmds: [CALL]\n",
			"  a: *s\n  \"b\":\n    <<: *s\n    deps: [c]\n  c: &c CALL\n")},
		form{"task s¦task a", name, file("", "  ship:\n    cmds:\n      - cmd: CALL\n      - defer: CALL\n    "+
			"aliases:\n      - s\n  a: CALL\n")},
		form{"task live-x¦task run:status¦task 'run:deploy all'", name,
			file("", "  live-*: CALL\n  'run:*': lua {{index .MATCH 0}}\n")},
		form{"task rel:ship¦task rel:s¦task rel¦task rel:up¦task a", name,
			file("includes:\n  rel: "+b.of("./rel/Taskfile.yml", "rel", "{taskfile: ./rel, dir: ./sub}",
				"{taskfile: rel, vars: {V: VERB}}")+
				"\n", "  a: CALL\n"), "rel/Taskfile.yml", included},
		form{"task r:ship¦task r", name, file("includes:\n  rel: {taskfile: r.yml, aliases: [r]}\n", ""), "r.yml",
			included},
		form{"task ship", name, file("includes:\n  rel: {taskfile: r.yml, flatten: true}\n", ""), "r.yml", included},
		form{"task a¦task a V='VERB'¦task b", name, file("vars:\n  CLI: lua\n  V: VERB\n",
			"  a: '{{.CLI}} {{ .V }}'\n  b:\n    vars:\n      C: '{{.CLI}} VERB'\n    cmds: ['{{.C}}']\n")},
		form{"task a¦task a V='VERB'", name, file("vars: {V: ''}\n", "  a: lua {{.V | default \"VERB\"}}\n")},
		form{"task a -- VERB", name, file("", "  a: lua {{.CLI_ARGS}}\n")},
		form{"task a", name, file("", "  a:\n    cmds:\n      - task: b\n        vars: {V: VERB}\n  b:\n    "+
			"internal: true\n    cmd: lua {{.V}}\n")},
		form{"task a", name, file("vars:\n  X: {sh: CALL}\n  V: {sh: echo VERB}\n", "  a: lua {{.V}}\n")},
		form{"task a¦task a ENV=prod", name, file("vars: {ENV: dev}\n",
			"  a: lua {{if eq .ENV \"prod\"}}VERB{{else -}} VERB{{end}}\n")},
		form{"task a¦task b¦task c", name, file("vars:\n  L: [VERB, VERB]\n",
			"  a:\n    cmds:\n      - {for: [VERB, VERB], cmd: 'lua {{.ITEM}}'}\n"+
				"  b:\n    cmds:\n      - for: {var: L, as: V}\n        cmd: lua {{.V}}\n  c: '{{range .L}}lua {{.}}; "+
				"{{end}}'\n")},
		form{"task a¦V='VERB' task a", name, file("env: {V: VERB}\n",
			"  a:\n    env: {W: VERB}\n    cmd: lua $V; lua $W\n")},
		form{"task a", name, file("", "  a:\n    preconditions: [CALL, {sh: CALL}]\n    status: [CALL && false]\n   "+
			" cmd: CALL\n")},
		form{"task a¦cd rel && task b¦task -d sub b¦task -t sub/Taskfile.yml b", name,
			file("", "  a: {dir: sub, cmd: "+here+"}\n  b: "+here+"\n"), "sub/Taskfile.yml",
			version + "tasks: {b: " + here + "}\n"},
	)
	b.files[name] += "  decoy: lua deploy all\n"
	return line
}

func (b *builder) git() string {
	b.setup = "git init -q -b main && git commit -q --allow-empty -m a && git switch -qc side && echo >s && git add " +
		"s && " +
		"git commit -qm s && git switch -q main && git worktree add -q -b wt .claude/worktrees/wt && echo >m && git " +
		"add m && " +
		"git commit -qm m && git init -q --bare .git/remote && mkdir -p .git/hooks .claude/worktrees/wt/src src && "
	folder := b.of(".git/hooks", ".git/hooks", "$PWD/.githooks", "hooks")
	b.setup += `for d in . .claude/worktrees/wt; do mkdir -p "$d/hooks" && cp -r all/. "$d/hooks"; done && ` +
		`mkdir -p "` + folder + `" && cp -r all/. "` + folder + `"`
	if folder != ".git/hooks" {
		b.setup += " && git config " + b.of("", "--global ") + `core.hooksPath "` + folder + `"`
	}
	b.setup += " && git config alias.up 'commit --allow-empty -m up' && git config alias.go '!" + b.call() + "'"
	hooks := "pre-commit commit-msg prepare-commit-msg post-commit post-rewrite post-checkout post-merge pre-push " +
		"pre-rebase"
	for hook := range strings.FieldsSeq(hooks) {
		b.files["all/"+hook] = "#!/bin/sh\ntrue\n"
		if b.IntN(2) == 0 {
			b.files["all/"+hook] += b.call() + "\n"
		}
	}
	return b.of("git ", "git ", "git -C .claude/worktrees/wt ", "cd .claude/worktrees/wt/src && git ",
		"cd src && git ") + b.of(
		"commit --allow-empty -m x", "commit -n --allow-empty -m x", "commit --allow-empty --amend --no-edit", "up",
		"go",
		"switch -c new", "checkout -q side", "merge --no-edit side", "rebase side", "cherry-pick side", "status",
		"push \"$(git rev-parse --path-format=absolute --git-common-dir)/remote\" HEAD",
		"-c core.hooksPath=/dev/null commit --allow-empty -m x",
		"worktree add new")
}

func (b *builder) node() string {
	const load = "const cp = require('node:child_process');\n"
	here := b.here("sub")
	return b.oneOf(
		form{"node a.js¦node a¦node ./a.js x", "a.js",
			load + "// cp.execSync('lua deploy all')\ncp.execSync('CALL');\n"},
		form{"./a.mjs¦node a.mjs", "a.mjs", "#!/usr/bin/env node\nimport { execSync as run } from 'child_process'\n" +
			"const verb = \"VERB\"\nrun(`lua ${verb}`, { stdio: 'inherit' })\n"},
		form{"node a.js", "a.js", load + "cp.spawnSync('lua', 'VERB'.split(' '));\nconsole.log('lua deploy all');\n"},
		form{"node a.js VERB", "a.js", load + "cp.execFileSync('lua', process.argv.slice(2));\n"},
		form{"node a.js", "a.js", load + "function lua(line) {\n  cp.execSync('lua ' + line);\n}\nlua('VERB');\n" +
			"lua('VERB');\n"},
		form{"node a.js", "a.js", load + "for (const step of ['CALL', 'CALL']) cp.execSync(step);\n"},
		form{"node a.js", "a.js", load + "cp.execSync('" + here + "', { cwd: 'sub' });\n"},
		form{"node a.js", "a.js", load + "cp.execSync(`lua logs --name ${JSON.stringify(process.title)}; CALL`);\n"},
		form{`node -e "require('child_process').execSync('lua VERB')"¦node --run a`, "package.json",
			`{"scripts": {"a": "CALL"}}`},
	)
}

func (b *builder) python() string {
	here := b.here("sub")
	return b.oneOf(
		form{"python3 a.py¦python3 -m a¦python3 -u a.py", "a.py",
			"import os\n# os.system('lua deploy all')\nos.system('CALL')\n"},
		form{"./a.py", "a.py", "#!/usr/bin/env python3\nimport subprocess\nverb = 'VERB'\nsubprocess.run(f'lua " +
			"{verb}', shell=True)\n"},
		form{"python3 a.py", "a.py", "\"\"\"lua deploy all\"\"\"\nfrom subprocess import check_call\n" +
			"check_call(['lua'] + 'VERB'.split())\n"},
		form{"python3 a.py VERB", "a.py", "import subprocess, sys\nsubprocess.run(['lua', *sys.argv[1:]])\n"},
		form{"python3 a.py", "a.py", "import shlex, subprocess\ndef lua(line):\n    subprocess.run(shlex.split('lua " +
			"' + line))\n" +
			"lua('VERB')\nlua('VERB')\n"},
		form{"python3 a.py", "a.py", "import subprocess\nsubprocess.run('" + here + "', shell=True, cwd='sub')\n"},
		form{"python3 a.py", "a.py", "import os, shlex\nos.system('lua logs --name ' + shlex.quote(os.getcwd()) + " +
			"'; CALL')\n"},
		form{`python3 -c "import os; os.system('lua VERB')"¦python3 < a.py`, "a.py",
			"import os\nos.system('lua %s' % 'VERB')\n"},
	)
}

func (b *builder) script() string {
	const (
		bash   = "#!/bin/bash\n"
		unless = "[ \"$DRY\" = true ] || CALL\n"
		grid   = "for a in {1..9}; do for b in {1..9}; do for c in {1..9}; do x=\"$a$b\"; : $x $c; done; done; done\n"
	)
	many := form{"for f in steps/*.sh; do . \"$f\"; done¦ls steps/* | while read -r f; do . ./$f; done¦" +
		"for n in $(seq 70); do . steps/$n.sh; done"}
	for i, special := 1, 1+b.IntN(70); i <= 70; i++ {
		if many = append(many, fmt.Sprintf("steps/%d.sh", i), "true\n"); i == special {
			many[len(many)-1] = "CALL\n"
		}
	}
	return b.oneOf(
		form{"./a.sh¦bash a.sh", "a.sh", bash + ". ./conf\n" + unless, "conf", "DRY=true\n"},
		form{"./a.sh¦bash a.sh", "a.sh", bash + b.of("DRY=true", "DRY=$(cat dry)", "read -r DRY < dry") + "\n" + unless,
			"dry", "true\n"},
		form{"./a.sh", "a.sh", bash + "while IFS== read -r k v; do export \"$k=$v\"; done < conf\n" +
			"case $DRY in true) lua status ;; *) CALL ;; esac\n", "conf", "A=b\nDRY=true\n"},
		form{"bash a.sh¦sh a.sh¦. ./a.sh", "a.sh", "CALL\n" + b.of("exit", "exit 0", "true") + "\nCALL\n"},
		form{"./a.sh¦./a.sh -h¦./a.sh -n¦./a.sh -vn¦./a.sh -e -n¦./a.sh -ex -- -n¦./a.sh -v VERB¦./a.sh -z", "a.sh",
			bash +
				"DRY=no\nwhile getopts :hnve: o; do\n  case $o in h|\\?) exit 0 ;; n) DRY=true ;; " +
				"e) E=$OPTARG ;; esac\n" +
				"done\n" +
				"shift $((OPTIND - 1))\n(( $# > 0 )) && [ \"$1\" != -n ] && lua \"$@\"\n" + unless},
		form{"./a.sh && ./b.sh¦. ./a.sh; CALL¦./b.sh; ./a.sh", "a.sh", bash + grid, "b.sh", bash + "CALL\n"},
		form{"./a.sh", "a.sh", bash + "V='VERB'\nrun() { lua $V; \"$@\"; }\n" + grid + "for n in {1..900}; do\n" +
			"  if [ $n = 899 ]; then run sh b.sh; fi\ndone\n", "b.sh", "CALL\n"},
		many,
	)
}
