package programs

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/document"
)

const containerValued = "-e -v -w -u -p -f -l -m -h -c -n -H --env --env-file --volume --workdir --user --publish " +
	"--file --name --network --mount --entrypoint --platform --label --memory --cpus --hostname --restart --add-host " +
	"--project-name --profile --context --host --index --pull --namespace --container --image --gpus --cap-add " +
	"--device --link --tmpfs"

// container follows docker, its kin and kubectl.
func container(p *process) {
	if strings.HasSuffix(p.Name, "-compose") {
		compose(p, p.Args)
		return
	}
	_, args := leading(p.Args, containerValued)
	if len(args) > 0 && listed("container image buildx", text(args[0])) {
		_, args = leading(args[1:], containerValued)
	}
	switch {
	case len(args) == 0:
	case args[0].Is("compose"):
		compose(p, args[1:])
	case args[0].Is("build"):
		found, operands, _ := anywhere(args[1:],
			"-f -t -o --file --tag --build-arg --target --platform --secret --label")
		path, named := found.last("-f --file")
		if path = p.Abs(path); len(operands) > 0 {
			p.Chdir(operands[len(operands)-1])
		}
		if p.Via(p.Name + " build"); !named {
			path = lit("Dockerfile")
		}
		p.Elsewhere()
		buildImage(p, path)
	case listed("exec run", text(args[0])):
		containerCommand(p, args)
	}
}

// containerCommand follows the command after exec or run.
func containerCommand(p *process, args []word) {
	p.Via(p.Name + " " + text(args[0]))
	p.Elsewhere()
	found, command := leading(args[1:], containerValued)
	command = command[min(1, len(command)):] // the image or container
	if p.Name == "kubectl" {
		_, _, command = anywhere(args, containerValued)
	}
	if entrypoint, ok := found.last("--entrypoint"); ok && !entrypoint.Is("") {
		command = prepend(command, entrypoint)
	}
	p.Start(command...)
}

// An image is what a container runs unless it is told otherwise.
type image struct{ entrypoint, command []word }

func (i image) start(p *process) { p.Start(slices.Concat(i.entrypoint, i.command)...) }

// buildImage follows the RUN lines of a Dockerfile, and returns its image.
func buildImage(p *process, path word) (built image) {
	file, ok := p.Read(path)
	if !ok {
		return built
	}
	var kept strings.Builder
	for line := range strings.Lines(strings.TrimPrefix(text(file.Text), "\uFEFF")) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			kept.WriteString(line + "\n")
		}
	}
	for rest := strings.ReplaceAll(kept.String(), "\\\n", " "); rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		instruction, operand, _ := strings.Cut(strings.Replace(line, "\t", " ", 1), " ")
		for operand = strings.TrimSpace(operand); strings.HasPrefix(operand, "--"); { // --mount and its kin
			_, operand, _ = strings.Cut(operand, " ")
			operand = strings.TrimSpace(operand)
		}
		if _, marker, ok := strings.Cut(operand, "<<"); ok {
			marker, _, _ = strings.Cut(marker, " ")
			var body string
			body, rest, _ = strings.Cut(rest, "\n"+strings.Trim(marker, `-'"`)+"\n")
			if strings.HasPrefix(operand, "<<") {
				operand = ""
			}
			operand += "\n" + body
		}
		argv := shell.Lits("sh", "-c", operand)
		if list, err := document.JSON(operand); err == nil && list.Is(document.List) {
			argv = shell.Lits(list.Strings()...)
		}
		switch strings.ToUpper(instruction) {
		case "RUN":
			p.Guess(func() { // its layer may be cached, or its stage not built
				p.From(file)
				p.Via(file.Name)
				p.Start(argv...)
			})
		case "ENTRYPOINT":
			built.entrypoint = argv
		case "CMD":
			built.command = argv
		}
	}
	return built
}
