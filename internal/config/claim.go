package config

// Claim is one [[claim]] table.
type Claim struct {
	ID, Says string
}

func (c *Config) decodeClaim(n *node) Claim {
	var claim Claim
	n.text("id", &claim.ID)
	n.text("says", &claim.Says)
	return claim
}
