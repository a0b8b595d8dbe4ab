package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/configs"
	"github.com/cbirlab/cbirlab/experiments"
)

func TestPaperConfigsStateEveryClaim(t *testing.T) {
	stated := map[string]bool{}
	for _, name := range configs.Papers() {
		c, err := experiments.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, claim := range c.Claims {
			if !strings.Contains(claim.Source, "§") {
				t.Errorf("%s: claim %s names no section", name, claim.ID)
			}
			if !claim.Question && len(c.Choices) == 0 {
				t.Errorf("%s: claim %s is judged under one reading only", name, claim.ID)
			}
			stated[strings.TrimRight(claim.ID, "abcde")] = true
		}
	}
	for paper, count := range map[string]int{"S": 17, "M": 9} {
		for i := range count {
			if id := fmt.Sprint(paper, i+1); !stated[id] {
				t.Errorf("no config states %s", id)
			}
		}
	}
}
