package deploy

import (
	"cmp"
	"context"

	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
)

// A survey is production beside what the project's files and their history say.
type survey struct {
	*Agent
	now        production
	sources    []string
	repository repository
	// current is empty until compile is called, and compiled holds earlier commits.
	current  compilation
	compiled map[string]compilation
	history  []committedConfig
	// compileOutput holds the warnings of the current compile.
	compileOutput string
}

// newSurvey looks at the project's files. With an error, the survey still works, and knows less.
func (a *Agent) newSurvey(ctx context.Context) (*survey, error) {
	sources, sourcesErr := project.Sources(a.project.Dir)
	repository, err := openRepository(ctx, a.environ, a.project.Dir, sources)
	s := &survey{Agent: a, sources: sources, repository: repository, compiled: map[string]compilation{}}
	return s, cmp.Or(sourcesErr, err)
}

// compile compiles the project, and then reads all of production.
func (s *survey) compile(ctx context.Context) error {
	out, err := s.run(ctx, "Compiling.", luaexec.Compile())
	if err != nil {
		return err
	}
	s.compileOutput = out.Stderr
	if s.current, err = s.readCompilation(s.project.Dir); err != nil {
		return err
	}
	s.hasCompiled = true
	s.tell("Comparing with production.")
	s.now = s.read(ctx)
	return s.now.AgentVersions.Err
}

// compiledSurvey is newSurvey and compile, for a command that stages nothing.
func (a *Agent) compiledSurvey(ctx context.Context) (*survey, error) {
	unlock, err := a.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	s, err := a.newSurvey(ctx)
	if err == nil {
		err = s.compile(ctx)
	}
	return s, err
}

// configs returns the committed versions of lua.skill.yaml, newest first.
func (s *survey) configs(ctx context.Context) []committedConfig {
	if s.history == nil {
		s.history = append([]committedConfig{}, s.repository.configHistory(ctx)...)
	}
	return s.history
}

// liveTarget returns the live version of one of the project's primitives.
func (s *survey) liveTarget(kind project.Kind, name string) Target {
	return Target{kind, name, s.now.live(Target{Kind: kind, Name: s.remoteName(s.now, kind, name)})}
}

// compare says whether a pushed version has the code that the project has now.
func (s *survey) compare(ctx context.Context, t Target) match {
	current, _ := s.current.build(t.Kind, t.Name)
	if noted, _ := s.record.build(t); !noted.Assumed && noted.against(current) != unknownCode {
		return noted.against(current) // without a compile for its outline
	}
	return s.buildOf(ctx, t).against(current)
}
