package config

// Figure is one [[figure]] table.
type Figure struct {
	Where Where
}

func (c *Config) decodeFigure(n *node) Figure {
	return Figure{Where: c.decodeWhere(n.table("where"))}
}
