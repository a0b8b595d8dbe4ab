package config

import "github.com/cbirlab/cbirlab/experiments/study"

// Study is what a study declares of itself. A config has its own copy, to which
// it adds its data sets, its swept method keys and its outside metrics.
type Study = study.Declaration
