package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/configs"
	"github.com/cbirlab/cbirlab/experiments"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

//go:generate go test -run TestKeyReferenceIsCurrent -update

func listCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "list [STUDY]",
		Short:     "List the embedded configs and the studies, or one study's keys, methods and metrics",
		Example:   "  cbirlab list\n  cbirlab list incomplete",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: studyNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			if len(args) == 0 {
				if err := listAll(w); err != nil {
					return err
				}
			} else if at := slices.Index(studyNames(), strings.ToLower(args[0])); at >= 0 {
				listStudy(w, experiments.Studies()[at])
			} else if _, isConfig := configs.Text(args[0]); isConfig {
				return fmt.Errorf("%q is a config, not a study; to see it, use: cbirlab show %[1]s", args[0])
			} else {
				return fmt.Errorf("%q is not a study; %s", args[0], suggest.Hint(args[0], studyNames()))
			}
			return w.Flush()
		},
	}
}

func studyNames() []string {
	var names []string
	for _, s := range experiments.Studies() {
		names = append(names, s.Name)
	}
	return names
}

func listAll(w io.Writer) error {
	fmt.Fprintln(w, "Configs")
	for _, name := range configs.Names() {
		c, err := experiments.Load(name)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "  %s\t%s\t%s\n", name, c.Study.Name, c.Title)
	}
	fmt.Fprintln(w, "\nStudies (cbirlab list STUDY explains the keys, methods and metrics)")
	for _, s := range experiments.Studies() {
		var methods, metrics []string
		for _, m := range s.Methods {
			methods = append(methods, m.Name)
		}
		for _, m := range s.Metrics {
			metrics = append(metrics, m.Name)
		}
		fmt.Fprintf(w, "  %s\t%s\n\tmethods: %s\n\tmetrics: %s\n", s.Name, s.About, strings.Join(methods, " "), strings.Join(metrics, " "))
	}
	return nil
}

func listStudy(w io.Writer, s *config.Study) {
	for _, section := range reference(s) {
		for i, row := range section {
			if i == 0 {
				fmt.Fprintln(w, strings.ToUpper(strings.Join(row, "\t")))
			} else {
				fmt.Fprintln(w, strings.Join(row, "\t"))
			}
		}
		fmt.Fprintln(w)
	}
}

// reference returns a study's keys, methods and metrics as three tables, each
// with a header row.
func reference(s *config.Study) [3][][]string {
	keys := [][]string{{"key", "default", "meaning"}}
	for _, k := range s.Keys {
		keys = append(keys, []string{k.Name, k.Default.TOML(), fmt.Sprintf("%s (%s)", k.Help, k.Allowed())})
	}
	for _, m := range s.Methods {
		for _, k := range m.Keys {
			keys = append(keys, []string{"method." + m.Name + "." + k.Name, k.Default.TOML(), fmt.Sprintf("%s (%s)", k.Help, k.Allowed())})
		}
	}
	methods := [][]string{{"method", "role", "meaning"}}
	for _, m := range s.Methods {
		role := ""
		if m.Reference {
			role = "reference"
		} else if slices.Contains(s.DefaultMethods, m.Name) {
			role = "default"
		}
		methods = append(methods, []string{m.Name, role, m.Help})
	}
	metrics := [][]string{{"metric", "unit", "better", "meaning"}}
	for _, m := range s.Metrics {
		if m.Optional {
			m.Help += " (if score.metrics names it)"
		}
		metrics = append(metrics, []string{m.Name, m.Unit, m.Better.String(), m.Help})
	}
	return [3][][]string{keys, methods, metrics}
}
