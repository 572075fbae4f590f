package segment

import (
	"sync"
	"sync/atomic"
)

// A Cache bounds the memory of decoded columns. A hit takes no lock; eviction is by the clock algorithm.
type Cache struct {
	mu       sync.Mutex
	capacity int64
	used     int64
	resident []*slot
	hand     int

	overflowed atomic.Bool
}

// A slot is where one column of one block is cached.
type slot struct {
	column  atomic.Pointer[Column]
	touched atomic.Bool
	loading sync.Mutex
	index   int // In Cache.resident, while column is set.
}

// NewCache returns a cache of about capacityBytes.
func NewCache(capacityBytes int64) *Cache { return &Cache{capacity: capacityBytes} }

// Overflowed reports whether a column has ever had to make room for another.
func (c *Cache) Overflowed() bool { return c.overflowed.Load() }

func (s *slot) get() *Column {
	c := s.column.Load()
	if c != nil && !s.touched.Load() {
		s.touched.Store(true)
	}
	return c
}

func (c *Cache) load(s *slot, decode func() (*Column, error)) (*Column, error) {
	s.loading.Lock()
	defer s.loading.Unlock()
	if column := s.get(); column != nil {
		return column, nil
	}
	column, err := decode()
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.used+column.size() > c.capacity && len(c.resident) > 0 {
		c.hand = (c.hand + 1) % len(c.resident)
		if victim := c.resident[c.hand]; !victim.touched.Swap(false) {
			c.remove(victim)
			c.overflowed.Store(true)
		}
	}
	s.column.Store(column)
	s.index, c.resident = len(c.resident), append(c.resident, s)
	c.used += column.size()
	return column, nil
}

func (c *Cache) remove(s *slot) {
	c.used -= s.column.Swap(nil).size()
	last := len(c.resident) - 1
	c.resident[s.index], c.resident[last].index = c.resident[last], s.index
	c.resident[last] = nil
	c.resident = c.resident[:last]
}

func (c *Cache) evict(slots []slot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range slots {
		if slots[i].column.Load() != nil {
			c.remove(&slots[i])
		}
	}
}
