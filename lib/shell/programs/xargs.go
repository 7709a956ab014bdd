package programs

import (
	"slices"
	"strconv"
	"strings"

	"lua-agent-builder/lib/shell"
)

func xargs(p *process) {
	args := slices.Clone(p.Args)
	for i := 0; i < len(args) && isOption(args[i]); i++ {
		if args[i].Is("-i") || args[i].Is("--replace") {
			args[i] = lit("-I{}")
		}
	}
	found, command := leading(args, "-I -J -n -L -P -d -E -s -a -R -S --max-args --max-procs --max-chars "+
		"--delimiter --arg-file")
	if len(command) == 0 {
		command = shell.Lits("echo")
	}
	input := inputs(p, found.all("-a --arg-file"))()
	p.SetInput(nil)
	p.ViaText("xargs")

	var items []word
	mark, replaces := found.last("-I -J --replace")
	delimiter, delimited := found.last("-d --delimiter")
	switch {
	case found.has("-0 --null"):
		items = input.Edit(func(s string) string { return strings.ReplaceAll(s, "\n", " ") }).Fields()
	case delimited:
		items = lines(input, shell.Unescape(text(delimiter)))
	case replaces:
		items = lines(input, "\n")
	default:
		items = input.Edit(unquote).Fields()
	}
	if replaces {
		forEach(p, items, func(item word) { p.Start(replaced(command, text(mark), item)...) })
		return
	}
	if found.has("-L -l") {
		forEach(p, lines(input, "\n"), func(line word) {
			p.Start(slices.Concat(command, line.Edit(unquote).Fields())...)
		})
		return
	}
	size := len(items)
	if limit, ok := found.last("-n --max-args"); ok {
		size, _ = strconv.Atoi(text(limit))
	}
	if size <= 0 || size >= len(items) {
		p.Start(slices.Concat(command, items)...)
		return
	}
	for batch := range slices.Chunk(items, size) {
		p.Start(slices.Concat(command, batch)...)
	}
}

func unquote(s string) string { return strings.NewReplacer(`"`, "", "'", "").Replace(s) }

func lines(input word, separator string) []word {
	return slices.DeleteFunc(input.Split(separator), func(line word) bool { return line.Is("") })
}

// forEach follows a command for each item, or for one unknown item if there are many.
func forEach(p *process, items []word, run func(item word)) {
	if len(items) > shell.MaxMatches {
		items = []word{shell.MadeFrom(shell.Join(items, "\n"))}
	}
	for _, item := range items {
		p.Spend(len(item.Prefix()) * len(p.Args))
		run(item)
	}
}

// replaced puts an item in place of each mark in a command.
func replaced(command []word, mark string, item word) []word {
	args := slices.Clone(command)
	for i, arg := range args {
		if pieces := arg.Split(mark); mark != "" && len(pieces) > 1 {
			parts := []word{pieces[0]}
			for _, piece := range pieces[1:] {
				parts = append(parts, item, piece)
			}
			args[i] = shell.Concat(parts...)
		}
	}
	return args
}

// parallel follows GNU parallel, which joins its command into shell text.
func parallel(p *process) {
	_, command := leading(p.Args, "-j -n -N -P -a -I -S --jobs --delay --timeout --joblog --halt --retries --colsep")
	var items []word
	if at := slices.IndexFunc(command, func(arg word) bool { return arg.Is(":::") }); at >= 0 {
		command, items = command[:at], command[at+1:]
	} else {
		items = lines(inputs(p, nil)(), "\n")
	}
	p.SetInput(nil)
	p.Via("parallel")
	if code := shell.Join(command, " "); len(command) > 0 && !strings.Contains(text(code), "{") {
		command = append(slices.Clip(command), lit("{}"))
	}
	forEach(p, items, func(item word) {
		if len(command) > 0 {
			item = shell.Join(replaced(replaced(command, "{1}", item), "{}", item), " ")
		}
		p.Shell(shell.Bash, item)
	})
}
