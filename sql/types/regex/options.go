package regex

// Options are the modes that flag letters switch.
type Options struct {
	IgnoreCase bool
	Literal    bool // The pattern has no special characters.
	Expanded   bool // White space and # comments in the pattern are ignored.
	// StopAtNewline keeps . and [^…] from matching a newline.
	StopAtNewline bool
	// AnchorAtNewline lets ^ and $ match at the ends of each line.
	AnchorAtNewline bool

	posixSyntax bool // The older basic or extended syntax, which Compile refuses.
}

// Set applies one flag letter, and reports whether it is one.
func (o *Options) Set(flag rune) bool {
	switch flag {
	case 'b', 'e':
		o.posixSyntax, o.Literal = true, false
	case 'c', 'i':
		o.IgnoreCase = flag == 'i'
	case 'm', 'n', 'p', 's', 'w':
		o.StopAtNewline, o.AnchorAtNewline = flag != 's' && flag != 'w', flag != 's' && flag != 'p'
	case 'q':
		o.Literal = true
	case 't', 'x':
		o.Expanded = flag == 'x'
	default:
		return false
	}
	return true
}
