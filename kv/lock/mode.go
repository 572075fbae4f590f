package lock

import "math/bits"

// Mode is a set of lock modes.
type Mode uint16

// PostgreSQL's table modes, then its row modes, each from weakest to strongest.
const (
	AccessShare Mode = 1 << iota
	RowShare
	RowExclusive
	ShareUpdateExclusive
	Share
	ShareRowExclusive
	Exclusive
	AccessExclusive

	ForKeyShare
	ForShare
	ForNoKeyUpdate
	ForUpdate

	// Write is held on a key whose row is being written. An insert waits for it, but not for a row that is only locked.
	Write

	// KeptShare and KeptExclusive are Share and Exclusive for Keep. An owner may hold a resource both ways, and give up either.
	KeptShare
	KeptExclusive
)

var conflicts = [...]Mode{
	AccessExclusive,
	Exclusive | AccessExclusive,
	Share | ShareRowExclusive | Exclusive | AccessExclusive,
	ShareUpdateExclusive | Share | ShareRowExclusive | Exclusive | AccessExclusive,
	RowExclusive | ShareUpdateExclusive | ShareRowExclusive | Exclusive | AccessExclusive | KeptExclusive,
	RowExclusive | ShareUpdateExclusive | Share | ShareRowExclusive | Exclusive | AccessExclusive,
	RowShare | RowExclusive | ShareUpdateExclusive | Share | ShareRowExclusive | Exclusive | AccessExclusive | KeptShare | KeptExclusive,
	ForKeyShare - 1,

	ForUpdate,
	ForNoKeyUpdate | ForUpdate,
	ForShare | ForNoKeyUpdate | ForUpdate,
	ForKeyShare | ForShare | ForNoKeyUpdate | ForUpdate,

	Write,

	Exclusive | KeptExclusive,
	Share | Exclusive | KeptShare | KeptExclusive,
}

// blockedBy returns the modes that no other owner may hold while one holds m.
func (m Mode) blockedBy() (others Mode) {
	for ; m != 0; m &= m - 1 {
		others |= conflicts[bits.TrailingZeros16(uint16(m))]
	}
	return others
}

var tableModeNames = [...]string{
	"AccessShare", "RowShare", "RowExclusive", "ShareUpdateExclusive", "Share", "ShareRowExclusive", "Exclusive", "AccessExclusive",
}

// Names returns PostgreSQL's names for the table modes in m.
func (m Mode) Names() (names []string) {
	if m&KeptShare != 0 {
		m |= Share
	}
	if m&KeptExclusive != 0 {
		m |= Exclusive
	}
	for i, name := range tableModeNames {
		if m&(1<<i) != 0 {
			names = append(names, name+"Lock")
		}
	}
	return names
}
