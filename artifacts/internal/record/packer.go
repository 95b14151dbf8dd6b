package record

// This file packs the many small results of engine time, so that they do not take a file each.

import (
	"sync"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// A job packs each time that it has mostLoose shards, and at its end if it has leastPacked.
const leastPacked, mostLoose = 16, 2000

// A Packer gathers shards, and packs them in batches. Add is safe for concurrent use.
type Packer struct {
	Store  *store.Store
	mutex  sync.Mutex
	names  []string
	shards int
}

// Add notes a shard that is in the store.
func (p *Packer) Add(key digest.Digest, result *Shard) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.names = append(p.names, store.Name(store.Shards, key))
	for _, object := range result.Objects() {
		p.names = append(p.names, store.Name(store.Objects, object))
	}
	p.shards++
	if p.shards == mostLoose {
		p.Flush()
	}
}

// Flush packs what has been added, and must not run beside Add.
func (p *Packer) Flush() {
	if p.shards >= leastPacked {
		_ = p.Store.Pack(p.names) // Files that stay where they are serve as well.
	}
	p.names, p.shards = nil, 0
}
