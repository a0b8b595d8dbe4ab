package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/configs"
	"github.com/cbirlab/cbirlab/experiments"
)

// runKeys are the top-level keys that are commonly overridden.
var runKeys = []string{"repeats", "seed", "methods", "baseline"}

// completeConfigs offers the embedded configs and the studies, and falls back to files.
func completeConfigs(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	for _, name := range append(configs.Names(), studyNames()...) {
		if strings.HasPrefix(name, typed) {
			names = append(names, name)
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

// completeKeys offers the keys of --set, with those of the config's study.
func completeKeys(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if strings.Contains(typed, "=") {
		return nil, cobra.ShellCompDirectiveDefault // the value may be a path
	}
	var keys []cobra.Completion
	for _, key := range runKeys {
		keys = append(keys, key+"=")
	}
	if len(args) > 0 {
		if c, err := experiments.Load(args[0]); err == nil {
			for _, k := range c.Study.Keys {
				keys = append(keys, cobra.CompletionWithDesc(k.Name+"=", k.Help))
			}
		}
	}
	return keys, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}
