package main

import (
	"context"
	"time"
)

// startupSuite measures what an empty Tarn costs.
type startupSuite struct {
	Idle time.Duration `default:"5s" help:"How long a server idles before its memory is read."`
}

func (u *startupSuite) run(ctx context.Context, b *bench) error {
	b.stopServers()
	units := []unit{milliseconds.of("from the start to the first answer"), {"MB resident, idle", false}}
	return b.tables(units, []string{"empty Tarn"}, []trial{{"on a new folder", func(int) ([]float64, error) { return u.measure(ctx, b) }}})
}

func (u *startupSuite) measure(ctx context.Context, b *bench) ([]float64, error) {
	s, err := b.startTarn(ctx)
	if err != nil {
		return nil, err
	}
	defer s.Stop()
	if _, err := (question{query{sql: "SELECT 1"}, [][]string{{"1"}}}).ask(ctx, s); err != nil {
		return nil, s.Blame(err)
	}
	took := millisecondsSince(s.Started)
	select {
	case <-time.After(u.Idle):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	memory, err := s.Memory()
	return []float64{took, megabytes(memory.Now)}, err
}
