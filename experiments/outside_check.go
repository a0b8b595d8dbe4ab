package experiments

import (
	"context"
	"fmt"
	"strings"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/program"
)

// roleArguments names what a function of each role is called with, before its parameters.
var roleArguments = map[string][]string{"dataset": {"seed"}, "method": {"problem"}, "metric": {"answer", "truth"}}

// checkPrograms makes sure that every command can be found, and that every function
// can be imported and takes the parameters that the config gives it.
func checkPrograms(ctx context.Context, c *config.Config) error {
	var imported []*program.Spec
	for name, code := range c.Programs() {
		_, err := program.Find(code.Spec)
		if err == nil && code.Function != "" {
			err = code.Import(ctx, imported)
			imported = append(imported, code.Spec)
		}
		if err == nil && code.Function != "" {
			role, _, _ := strings.Cut(name, ".")
			err = code.CheckCall(roleArguments[role], parameterNames(c, code))
		}
		if err != nil {
			return fmt.Errorf("%s: %s: %w", c.Source, name, err)
		}
	}
	return nil
}

// parameterNames lists the code's parameters, with those that a sweep or tuning gives it.
func parameterNames(c *config.Config, code *config.Program) []string {
	for runner := range c.Runners() { // the candidates of tuning come last
		if called := c.MethodAt(0, runner).Program; called != nil && called.Spec == code.Spec {
			code = called
		}
	}
	return code.ParameterNames()
}
