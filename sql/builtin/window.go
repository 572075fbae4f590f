package builtin

// A WindowFunc is the body of a function that is only called with OVER.
type WindowFunc func(c *Call) error
