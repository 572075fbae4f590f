package catalog

// An Extension makes a set of built-in functions appear in a schema, its parent. Its name is unique in its database.
type Extension struct {
	Header
	Database OID
}

// Extension returns the extension of this name, or nil.
func (c *Catalog) Extension(database OID, name string) *Extension {
	e, _ := c.Named(database, Extensions, name).(*Extension)
	return e
}

// Extensions lists those of a database.
func (c *Catalog) Extensions(database OID) []*Extension {
	return children[*Extension](c, database, Extensions)
}
