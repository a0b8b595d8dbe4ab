//go:build !linux

package machine

import "errors"

func addressSpace() (uint64, error) { return 0, errors.ErrUnsupported }
