package configs_test

import (
	"bytes"
	"fmt"

	"github.com/cbirlab/cbirlab/configs"
)

func ExampleText() {
	text, ok := configs.Text("shyu-fig1")
	fmt.Println(ok, bytes.Contains(text, []byte(`study = "mmm"`)))
	// Output: true true
}
