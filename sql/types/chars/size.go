package chars

import "github.com/tarn/tarn/sql/pgerror"

// MaxBytes is the size of the largest string: 1 GB, less what PostgreSQL keeps for a header.
const MaxBytes = 1<<30 - 5

var errTooLarge = pgerror.New(pgerror.ProgramLimitExceeded, "requested length too large")

// CheckSize refuses a string of more than MaxBytes.
func CheckSize(bytes int) error {
	if bytes > MaxBytes {
		return errTooLarge
	}
	return nil
}
