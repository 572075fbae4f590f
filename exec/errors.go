package exec

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/segment"
	"github.com/tarn/tarn/sql/pgerror"
)

var (
	errCanceled   = pgerror.New(pgerror.QueryCanceled, "canceling statement due to user request")
	errTimedOut   = pgerror.New(pgerror.QueryCanceled, "canceling statement due to statement timeout")
	errTerminated = pgerror.New(pgerror.AdminShutdown, "terminating connection due to administrator command").WithSeverity("FATAL")
	errAborted    = pgerror.New(pgerror.InFailedSQLTransaction, "current transaction is aborted, commands ignored until end of transaction block")
	errConflict   = pgerror.New(pgerror.SerializationFailure, "could not serialize access due to concurrent update").
			WithHint("Retry the transaction. A program that counts on READ COMMITTED can have it as the default: " +
			"ALTER DATABASE … SET default_transaction_isolation = 'read committed', or tarn serve --isolation read-committed.")
	errDiskFull = pgerror.New(pgerror.DiskFull, "the disk is nearly full").WithHint("Writes resume once there is free space.")
)

// storeErrors gives the store's errors their SQLSTATEs.
var storeErrors = []struct {
	cause error
	shown *pgerror.Error
}{
	{kv.ErrStale, errConflict},
	{kv.ErrNoTable, errConflict},
	{kv.ErrSerialization, pgerror.New(pgerror.SerializationFailure, "could not serialize access due to read/write dependencies among transactions").
		WithHint("The transaction might succeed if retried.")},
	{lock.ErrDeadlock, pgerror.New(pgerror.DeadlockDetected, "deadlock detected")},
	{lock.ErrBusy, pgerror.New(pgerror.LockNotAvailable, "could not obtain lock")},
	{lock.ErrTimeout, pgerror.New(pgerror.LockNotAvailable, "canceling statement due to lock timeout")},
	{kv.ErrDiskFull, errDiskFull},
	{syscall.ENOSPC, errDiskFull},
	{context.Canceled, errCanceled},
}

// userError returns an error as the client is to see it.
func userError(err error) *pgerror.Error {
	for _, known := range storeErrors {
		if errors.Is(err, known.cause) {
			return known.shown
		}
	}
	if damaged, ok := errors.AsType[*segment.DamagedError](err); ok {
		return pgerror.New(pgerror.DataCorrupted, "%v", damaged)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return pgerror.New(pgerror.IOError, "%v", failed)
	}
	return pgerror.From(err)
}
