package credential

import "strings"

type environment map[string]string

func environmentOf(environ []string) environment {
	env := make(environment, len(environ))
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}

func (e environment) get(name string) string { return e[name] }

// with adds the environment to a file's variables. An exported variable masks
// the file's even when it is empty, unless DOTENV_CONFIG_OVERRIDE is set.
func (e environment) with(file environment) environment {
	for name, value := range e {
		if _, assigned := file[name]; !assigned || e["DOTENV_CONFIG_OVERRIDE"] == "" {
			file[name] = value
		}
	}
	return file
}
