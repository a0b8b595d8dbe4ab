// Command extend is cbirlab with a further method, metric, generator and study.
// Each is one file of this folder and one line below.
package main

import (
	"github.com/cbirlab/cbirlab/experiments/cli"
	"github.com/cbirlab/cbirlab/experiments/incomplete"
)

func main() {
	incomplete.Study.AddMethod(shrunk)
	incomplete.Study.AddMetric(worstUser)
	incomplete.Study.AddGenerator(camps)
	cli.Main(location)
}
