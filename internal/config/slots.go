package config

// A method runs once for all the sweep points that differ only in keys which do
// not affect it: the keys of other methods, and the model keys that neither it nor
// a metric reads. Such a set of points is one slot of the method.

// findSlots notes which swept keys affect each method.
func (c *Config) findSlots() {
	for method := range c.Methods {
		for i, s := range c.Sweep {
			foreign := s.Own != nil && s.Method != method
			unread := c.Study.Keys[s.Key].IsModel() && !c.scoredWith(s.Key) && !c.readsTopLevel(method, s.Key)
			if !foreign && !unread {
				continue
			}
			if c.unaffected[method] == nil {
				c.unaffected[method] = make([]bool, len(c.Sweep))
			}
			c.unaffected[method][i] = true
		}
	}
}

// Slots returns the number of a runner's slots.
func (c *Config) Slots(runner int) int {
	slots, unaffected := 1, c.unaffected[c.MethodOf(runner)]
	for i := range c.Sweep {
		if unaffected == nil || !unaffected[i] {
			slots *= len(c.Sweep[i].Values)
		}
	}
	return slots
}

// Slot returns the runner's slot that holds the point, and whether the point is
// the first of that slot, at which the runner runs.
func (c *Config) Slot(point, runner int) (slot int, first bool) {
	unaffected := c.unaffected[c.MethodOf(runner)]
	if unaffected == nil {
		return point, true
	}
	first = true
	for i := range c.Sweep {
		if at := c.Position(point, i); !unaffected[i] {
			slot = slot*len(c.Sweep[i].Values) + at
		} else if at > 0 {
			first = false
		}
	}
	return slot, first
}
