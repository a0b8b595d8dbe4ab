package experiments

import "errors"

func generateIncomplete(*trial, *incompleteSettings, string) error { return errors.New("no writer") }
