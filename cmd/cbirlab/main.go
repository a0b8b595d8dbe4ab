// Command cbirlab runs image-retrieval experiments from TOML configs, and
// applies the same methods to users' own files. Run it with no arguments for
// the list of commands.
package main

import "github.com/cbirlab/cbirlab/experiments/cli"

func main() { cli.Main() }
