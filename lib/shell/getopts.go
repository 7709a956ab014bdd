package shell

import (
	"slices"
	"strconv"
	"strings"
)

// clusterKey holds the letters of "-abc" that getopts has yet to read, and the OPTIND that they belong to.
var clusterKey = key{settingKey, "getopts"}

// getopts follows the builtin, exactly for as long as the arguments are known.
func (w *walker) getopts(args []Word) status {
	if len(args) < 2 {
		return failure
	}
	letters, name, params := args[0].text, args[1].text, args[2:]
	if len(params) == 0 {
		params = w.params()
	}
	index, err := 1, error(nil)
	if v := w.pick(variable("OPTIND")); v.state == assigned && v.process == w.process {
		index, err = strconv.Atoi(v.first().text)
	}
	zshFunction := w.dialect == Zsh && w.locals != nil // it has an OPTIND of its own
	if err != nil || index < 1 || zshFunction || w.skim != nil || !args[0].Known() ||
		slices.ContainsFunc(params[:min(index+1, len(params))], Word.Splits) ||
		index <= len(params) && !params[index-1].Known() {
		for _, name := range [...]string{"OPTIND", "OPTARG", name} {
			w.assign(name, scalar(MadeFrom(Join(params, "\n"))))
		}
		return unsure
	}

	option, argument, result := "?", value{state: unset}, failure
	cluster := ""
	if kept := w.pick(clusterKey); kept.state == assigned && kept.process == w.process &&
		kept.words[1].Is(strconv.Itoa(index)) {
		cluster = kept.words[0].text
	} else if index <= len(params) && params[index-1].Is("--") {
		index++
	} else if index <= len(params) && strings.HasPrefix(params[index-1].text, "-") {
		cluster = params[index-1].text[1:]
	}
	if cluster != "" {
		option, cluster, result = cluster[:1], cluster[1:], success
		complaint := ""
		switch takesValue := strings.Contains(letters, option+":"); {
		case option == ":" || !strings.Contains(letters, option):
			complaint = "?"
		case takesValue && cluster != "":
			argument, cluster = scalar(Lit(cluster)), ""
		case takesValue && index < len(params):
			argument, index = scalar(params[index]), index+1
		case takesValue:
			complaint = ":"
		}
		if complaint != "" && strings.HasPrefix(letters, ":") {
			option, argument = complaint, scalar(Lit(option))
		} else if complaint != "" {
			option = "?"
		}
		if cluster == "" {
			index++
		}
	}
	var kept value
	if cluster != "" {
		kept = value{state: assigned, words: Lits(cluster, strconv.Itoa(index)), process: w.process}
	}
	w.store.set(clusterKey, kept)
	w.assign("OPTIND", scalar(Lit(strconv.Itoa(index))))
	w.assign("OPTARG", argument)
	w.assign(name, scalar(Lit(option)))
	return result
}
