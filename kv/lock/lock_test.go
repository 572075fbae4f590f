package lock

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/random"
)

type keySet []string

func (s keySet) Contains(key string) (bool, error) { return slices.Contains(s, key), nil }

// A client is an owner whose requests run in the background of a scenario.
type client struct {
	*Owner
	t      *testing.T
	ctx    context.Context
	result chan error
}

// scenario runs on a fake clock, and checks that nothing is left once all have released their locks.
func scenario(t *testing.T, script func(t *testing.T, a, b, c *client)) {
	synctest.Test(t, func(t *testing.T) {
		var m Manager
		var clients []*client
		for id := range int32(3) {
			clients = append(clients, &client{m.NewOwner(id), t, t.Context(), make(chan error, 1)})
		}
		script(t, clients[0], clients[1], clients[2])
		for _, c := range clients {
			c.ReleaseTo(0)
		}
		require.Empty(t, m.locks)
		require.Empty(t, m.claims)
	})
}

func (c *client) lock(key string, mode Mode) *client {
	go func() { c.result <- c.Acquire(c.ctx, Resource{1, key}, mode, true) }()
	return c
}

func (c *client) claim(mode Mode, keys ...string) *client {
	go func() { c.result <- c.Claim(c.ctx, 1, keySet(keys), keys, mode) }()
	return c
}

func (c *client) try(key string, mode Mode) error {
	return c.Acquire(c.ctx, Resource{1, key}, mode, false)
}

func (c *client) waits() {
	c.t.Helper()
	synctest.Wait()
	require.Empty(c.t, c.result, "owner %d should wait", c.ID)
}

func (c *client) ends(want error) {
	c.t.Helper()
	synctest.Wait()
	require.Len(c.t, c.result, 1, "owner %d should not wait", c.ID)
	require.ErrorIs(c.t, <-c.result, want)
}

func (c *client) succeeds() {
	c.t.Helper()
	c.ends(nil)
}

func TestConflictTable(t *testing.T) {
	table := []string{
		".......X.....", // AccessShare
		"......XX.....",
		"....XXXX.....",
		"...XXXXX.....",
		"..XX.XXX.....",
		"..XXXXXX.....",
		".XXXXXXX.....",
		"XXXXXXXX.....",
		"...........X.", // ForKeyShare
		"..........XX.",
		".........XXX.",
		"........XXXX.",
		"............X", // Write
	}
	scenario(t, func(t *testing.T, a, b, _ *client) {
		for held, row := range table {
			for wanted, cell := range row {
				require.NoError(t, a.try("k", 1<<held))
				require.Equal(t, cell == 'X', errors.Is(b.try("k", 1<<wanted), ErrBusy), "held %d, wanted %d", held, wanted)
				b.ReleaseTo(0)
				require.NoError(t, a.try("k", 1<<wanted))
				a.ReleaseTo(0)
			}
		}
	})
}

func TestWaitersAreServedInOrder(t *testing.T) {
	scenario(t, func(t *testing.T, a, b, c *client) {
		a.lock("k", ForShare).succeeds()
		b.lock("k", ForUpdate).waits()
		c.lock("k", ForShare).waits()
		require.Equal(t, []int32{b.ID}, c.Blockers())
		a.ReleaseTo(0)
		b.succeeds()
		c.waits()
		b.ReleaseTo(0)
		c.succeeds()
	})
}

func TestUpgradeGoesFirstAndRollsBack(t *testing.T) {
	scenario(t, func(t *testing.T, a, b, _ *client) {
		a.lock("k", ForKeyShare).succeeds()
		savepoint := a.Mark()
		b.lock("k", ForUpdate).waits()
		a.lock("k", ForUpdate).succeeds()
		a.ReleaseTo(savepoint)
		b.waits()
		a.ReleaseTo(0)
		b.succeeds()
	})
}

func TestDeadlockHasOneVictim(t *testing.T) {
	for name, take := range map[string]func(*client, string) *client{
		"rows":   func(c *client, key string) *client { return c.lock(key, Write) },
		"claims": func(c *client, key string) *client { return c.claim(Write, key) },
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(_ *testing.T, a, b, _ *client) {
				take(a, "x").succeeds()
				take(b, "y").succeeds()
				take(a, "y").waits()
				time.Sleep(2 * a.DeadlockTimeout)
				take(b, "x").waits()
				time.Sleep(2 * b.DeadlockTimeout)
				b.ends(ErrDeadlock)
				b.ReleaseTo(0)
				a.succeeds()
			})
		})
	}
}

func TestDeadlockOfQueueOrderHasNoVictim(t *testing.T) {
	scenario(t, func(_ *testing.T, a, b, c *client) {
		a.lock("x", AccessShare).succeeds()
		c.lock("y", Exclusive).succeeds()
		b.lock("x", AccessExclusive).waits()
		c.lock("x", AccessShare).waits()
		a.lock("y", Exclusive).waits()
		time.Sleep(2 * a.DeadlockTimeout)
		c.succeeds()
		c.ReleaseTo(0)
		a.succeeds()
		a.ReleaseTo(0)
		b.succeeds()
	})
}

func TestGivingUpLetsTheNextThrough(t *testing.T) {
	for _, cause := range []error{ErrTimeout, errors.New("canceled by the user")} {
		scenario(t, func(_ *testing.T, a, b, c *client) {
			var cancel context.CancelFunc
			if errors.Is(cause, ErrTimeout) {
				b.Timeout = time.Minute
			} else {
				b.ctx, cancel = context.WithTimeoutCause(b.ctx, time.Minute, cause)
				defer cancel()
			}
			a.lock("k", ForShare).succeeds()
			b.lock("k", ForUpdate).waits()
			c.lock("k", ForShare).waits()
			time.Sleep(time.Minute)
			b.ends(cause)
			c.succeeds()
		})
	}
}

func TestClaimBlocksAnUpgrade(t *testing.T) {
	scenario(t, func(t *testing.T, a, b, _ *client) {
		b.lock("x", ForKeyShare).succeeds()
		a.claim(ForNoKeyUpdate, "x", "y").succeeds()
		require.NoError(t, b.try("z", ForUpdate))
		require.ErrorIs(t, b.try("y", ForShare), ErrBusy)
		b.lock("x", ForNoKeyUpdate).waits()
		a.ReleaseTo(0)
		b.succeeds()
	})
}

func TestWaitingClaimHoldsBackOnlyNewcomers(t *testing.T) {
	scenario(t, func(_ *testing.T, a, b, c *client) {
		a.claim(ForNoKeyUpdate, "x").succeeds()
		b.claim(ForNoKeyUpdate, "x", "y", "z").waits()
		c.lock("z", ForNoKeyUpdate).waits()
		a.lock("y", ForUpdate).succeeds()
		a.claim(ForUpdate, "x", "z").succeeds()
		a.ReleaseTo(0)
		b.succeeds()
		c.waits()
		b.ReleaseTo(0)
		c.succeeds()
	})
}

func TestFailedClaimHoldsNothing(t *testing.T) {
	scenario(t, func(t *testing.T, a, b, c *client) {
		a.lock("x", Write).succeeds()
		b.Timeout = time.Minute
		b.claim(Write, "x", "y").waits()
		time.Sleep(time.Minute)
		b.ends(ErrTimeout)
		require.ErrorIs(t, b.try("x", Write), ErrBusy)
		require.NoError(t, c.try("y", Write))
	})
}

func TestEscalationKeepsLocksFromBeforeTheMark(t *testing.T) {
	scenario(t, func(t *testing.T, a, b, c *client) {
		a.lock("x", Write).succeeds()
		savepoint := a.Mark()
		a.lock("y", Write).succeeds()
		b.lock("y", Write).waits()
		a.Escalate(1, []KeySet{keySet{"x", "y"}}, Write, savepoint, func(string) bool { return true })
		b.waits()
		require.NotContains(t, a.m.locks, Resource{1, "y"})
		a.ReleaseTo(savepoint)
		b.succeeds()
		require.ErrorIs(t, c.try("x", Write), ErrBusy)
	})
}

func TestRowsAndClaimsExcludeEachOther(t *testing.T) {
	random.Run(t, 3, func(t *testing.T, rng *rand.Rand) {
		var m Manager
		var writers [6]atomic.Pointer[Owner]
		var group sync.WaitGroup
		keys := []string{"0", "1", "2", "3", "4", "5"}
		for id := range int32(5) {
			o, rng := m.NewOwner(id), rand.New(rand.NewPCG(rng.Uint64(), 0))
			o.DeadlockTimeout = time.Microsecond
			write := func(from, to int) (err error) {
				if to-from > 1 {
					err = o.Claim(t.Context(), 1, keySet(keys[from:to]), keys[from:to], ForNoKeyUpdate)
				} else if err = o.Acquire(t.Context(), Resource{1, keys[from]}, ForKeyShare, true); err == nil {
					err = o.Acquire(t.Context(), Resource{1, keys[from]}, ForNoKeyUpdate, true)
				}
				for i := from; i < to && err == nil; i++ {
					previous := writers[i].Swap(o)
					assert.True(t, previous == nil || previous == o, "key %d has two writers", i)
				}
				return err
			}
			group.Go(func() {
				for range 100 {
					for range 3 {
						from := rng.IntN(len(keys))
						if err := write(from, min(from+random.Pick(rng, 1, 1, 3), len(keys))); err != nil {
							assert.ErrorIs(t, err, ErrDeadlock)
						}
						runtime.Gosched()
					}
					for i := range writers {
						writers[i].CompareAndSwap(o, nil)
					}
					o.ReleaseTo(0)
				}
			})
		}
		group.Wait()
		require.Empty(t, m.locks)
	})
}
