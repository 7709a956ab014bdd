package lua

import (
	"cmp"
	"slices"
	"strings"

	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/secret/dotenv"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/programs"
	"lua-agent-builder/lib/text"
)

// apiVariable moves the platform's API, whose usual hosts are apiHosts.
const apiVariable, apiHosts = "LUA_API_URL", "api.heylua.ai auth.heylua.ai"

// A request is what a program sends, as far as its arguments tell.
type request struct {
	method shell.Word
	urls   []shell.Word
	// configs are files that hold more arguments.
	configs []shell.Word
}

// requestReader returns the reader of an HTTP client's arguments, or nil for another program.
func requestReader(program shell.Word) func(args []shell.Word, fed bool) request {
	switch shell.ProgramName(program) {
	case "curl":
		return curl
	case "wget", "wget2":
		return wget
	case "http", "https", "httpie", "xh", "xhs", "curlie":
		return httpie
	case "lwp-request":
		return lwp
	case "invoke-restmethod", "invoke-webrequest", "irm", "iwr":
		return powerShell
	}
	return nil
}

// judgeRequests asks about a request that goes round lua-cli, and so round the effect table.
func (s *Set) judgeRequests(j *policy.Judgement, c *shell.Command) {
	isClient := func(argv []shell.Word) bool { return requestReader(argv[0]) != nil }
	switch {
	case isClient(c.Args):
		s.judgeClient(j, c, c.Args, c.Route())
	case c.Role == shell.Interpreter:
		judgeCode(j, c)
	default:
		for argv, route := range j.Behind(c, isClient) {
			s.judgeClient(j, c, argv, route)
		}
	}
}

func (s *Set) judgeClient(j *policy.Judgement, c *shell.Command, argv []shell.Word, route []string) {
	for args := argv[1:]; len(args) > 0; {
		end := slices.IndexFunc(args, func(arg shell.Word) bool { return arg.Is("--next") || arg.Is("-:") })
		if end < 0 {
			end = len(args)
		}
		r := requestReader(argv[0])(args[:end], c.Fed)
		args = args[min(end+1, len(args)):]
		for _, config := range r.configs {
			r.configure(configText(j, c, config))
		}
		method := strings.ToUpper(r.method.Text("…"))
		for _, url := range r.urls {
			if text.Listed("GET HEAD OPTIONS", method) || !s.isAPI(j, c, url) {
				continue
			}
			// The query and the user's part of a URL may hold a secret.
			subject, _, _ := strings.Cut(method+" "+pathOf(url), "?")
			if j.Private {
				subject = shell.ProgramName(argv[0])
			}
			f := directRequest(subject)
			f.Route = route
			j.Add(nil, f)
		}
	}
}

// configText returns a file of curl's options or, if it is not there yet, the line that may make it.
func configText(j *policy.Judgement, c *shell.Command, path shell.Word) string {
	dir, _ := c.Dir()
	if config, err := secret.ReadFile(j.ChangeAt(dir, path).Path); err == nil {
		return config
	}
	return j.Command
}

// configure adds what a file of curl's options may say, going by its words.
func (r *request) configure(config string) {
	separates := func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'=\\", r) }
	for word := range strings.FieldsFuncSeq(config, separates) {
		switch {
		case strings.Contains(word, "://"):
			r.urls = append(r.urls, shell.Lit(word))
		case text.Listed("POST PUT PATCH DELETE", word):
			r.method = shell.Lit(word)
		case r.method.Is("GET") && (text.Listed(curlBodies, word) || text.Listed(curlBodies, "--"+word)):
			r.method = shell.Lit("POST")
		}
	}
}

func directRequest(subject string) policy.Finding {
	return RequestConfirm.On(subject, "writes to the platform's API without lua-cli, and may change production").
		Try("Use the lua-cli command for it.")
}

// judgeCode looks at code in the command line itself, for a request with a method that writes.
func judgeCode(j *policy.Judgement, c *shell.Command) {
	fed := c.Fed && !c.InFile && j.LineHas("a request that writes", writesToAPI)
	if fed || writesToAPI(shell.Join(c.Args[1:], " ").Text(" ")) {
		j.Add(c, directRequest(shell.ProgramName(c.Args[0])))
	}
}

func writesToAPI(code string) bool {
	if !strings.Contains(code, apiVariable) && !strings.Contains(code, "api.heylua.ai") {
		return false
	}
	// Python's urllib makes a POST of any request with a body.
	hasBody := strings.Contains(strings.Join(strings.Fields(code), ""), ",data=")
	sends, writes := false, hasBody && strings.Contains(code, "urllib")
	for word := range strings.FieldsFuncSeq(strings.ToLower(code), func(r rune) bool { return r < 'a' || r > 'z' }) {
		sends = sends || text.Listed("fetch axios request requests httpx urlopen net lwp httpsconnection", word)
		writes = writes || text.Listed("post put patch delete", word)
	}
	return sends && writes
}

// isAPI reports whether a URL is the platform's: by its host, or by what is known around a host that is not.
func (s *Set) isAPI(j *policy.Judgement, c *shell.Command, url shell.Word) bool {
	server := serverOf(url.Text("…"))
	if strings.Contains(server, "…") {
		words := url.String() + " " + shell.Join(c.Args, " ").String()
		return strings.Contains(words, apiVariable) || strings.Contains(words, secret.APIKeyVariable) ||
			j.Mentions(apiVariable) || strings.HasSuffix(server, ".heylua.ai") ||
			strings.HasPrefix(pathOf(url), "/developer/") && s.inProject(j.Dir)
	}
	dir, _ := c.Dir()
	settings, _ := secret.ReadFile(dotenv.Path(dir, j.Environ)) // no file, no setting
	moved := []string{j.Environ.Get(apiVariable), dotenv.Parse(settings)[apiVariable]}
	base := strings.TrimSuffix(url.Prefix(), pathOf(url))
	return text.Listed(apiHosts, server) || j.Mentions(apiVariable+"=") && j.Mentions(apiVariable+"="+base) ||
		serverOf(c.Env().Set[apiVariable].Text("…")) == server && server != "" ||
		slices.ContainsFunc(moved, func(to string) bool { return to != "" && serverOf(to) == server })
}

// splitURL parts a URL, whose scheme may be left out, before its path.
func splitURL(url string) (server, path string) {
	if scheme, rest, ok := strings.Cut(url, "://"); ok && !strings.Contains(scheme, "/") {
		url = rest
	}
	end := strings.IndexAny(url+"/", "/?#")
	return url[:end], url[end:]
}

func serverOf(url string) string {
	server, _ := splitURL(url)
	server = strings.ToLower(server[strings.LastIndexByte(server, '@')+1:])
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(server, ":443"), ":80"), ".")
}

func pathOf(url shell.Word) string {
	_, path := splitURL(url.Text("…"))
	return cmp.Or(path, "/")
}

// methodOf returns the last method that is named, or else POST for a request with a body.
func methodOf(named []shell.Word, hasBody bool) shell.Word {
	switch {
	case len(named) > 0:
		return named[len(named)-1]
	case hasBody:
		return shell.Lit("POST")
	}
	return shell.Lit("GET")
}

const curlBodies = "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form " +
	"--form-string -T --upload-file --expand-data --expand-json"

func curl(args []shell.Word, _ bool) request {
	parsed := programs.Parse(args, curlBodies+" -X --request --url -H --header -u --user -o --output -A --user-agent "+
		"-e --referer -b --cookie -c --cookie-jar -w --write-out -m --max-time --connect-timeout --retry -x "+
		"--proxy -D --dump-header -K --config --oauth2-bearer --cacert --resolve")
	method := methodOf(parsed.Values("-X --request"), parsed.Has(curlBodies) && !parsed.Has("-G --get"))
	return request{method, append(parsed.Operands, parsed.Values("--url")...), parsed.Values("-K --config")}
}

func wget(args []shell.Word, _ bool) request {
	const bodies = "--post-data --post-file"
	parsed := programs.Parse(args, bodies+" --method --body-data --body-file --header -O -o -U -T -t --referer")
	return request{method: methodOf(parsed.Values("--method"), parsed.Has(bodies)), urls: parsed.Operands}
}

func lwp(args []shell.Word, _ bool) request {
	parsed := programs.Parse(args, "-m -b -t -i -c -C -p -H -o")
	return request{method: methodOf(parsed.Values("-m"), false), urls: parsed.Operands}
}

// httpie reads [METHOD] URL [ITEM...], in which a=1, a:=1 and a@file are a body, and a==1 and a:1 are not.
func httpie(args []shell.Word, fed bool) request {
	parsed := programs.Parse(args, "-a --auth -A --auth-type -o --output -p --print --raw --session --timeout -X "+
		"-H --verify --cert --cert-key --proxy --pretty -s --style --format-options --max-redirects --bearer")
	words, named := parsed.Operands, parsed.Values("-X")
	if len(words) > 1 && !strings.ContainsAny(words[0].Text(""), ".:/") {
		words, named = words[1:], words[:1]
	}
	if len(words) == 0 || parsed.Has("--offline") {
		return request{}
	}
	hasBody := slices.ContainsFunc(words[1:], func(item shell.Word) bool {
		mark := item.Prefix()[strings.IndexAny(item.Prefix()+":", ":=@"):]
		return strings.HasPrefix(mark, ":=") || strings.HasPrefix(mark, "@") ||
			strings.HasPrefix(mark, "=") && !strings.HasPrefix(mark, "==")
	})
	hasBody = hasBody || parsed.Has("--raw") || fed && !parsed.Has("-I --ignore-stdin")
	return request{method: methodOf(named, hasBody), urls: words[:1]}
}

// powerShell reads Invoke-RestMethod, whose parameters may be shortened, in any letter case.
func powerShell(args []shell.Word, _ bool) request {
	r := request{method: shell.Lit("GET")}
	parameter := "-uri"
	shortens := func(name string) bool { return strings.HasPrefix(name, parameter) }
	for _, arg := range args {
		name, value, joined := strings.Cut(strings.ToLower(arg.Prefix()), ":")
		if strings.HasPrefix(name, "-") {
			if parameter, arg = name, shell.Lit(value); !joined {
				continue
			}
		}
		switch {
		case len(parameter) > 2 && shortens("-method"), parameter == "-custommethod":
			r.method = arg
		case shortens("-uri"), strings.HasPrefix(arg.Prefix(), "http"):
			r.urls = append(r.urls, arg)
		}
		parameter = "-uri"
	}
	return r
}
