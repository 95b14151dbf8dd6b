package artifacts

// This file packs the many small results of engine time, so that they do not take a file each.

import (
	"sync"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// A job packs each time that it has mostLoose shards, and at its end if it has leastPacked.
const leastPacked, mostLoose = 16, 2000

type packer struct {
	store  *store.Store
	mutex  sync.Mutex
	names  []string
	shards int
}

func (p *packer) add(key digest.Digest, result *record.Shard) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.names = append(p.names, store.Name(store.Shards, key))
	for _, object := range result.Objects() {
		p.names = append(p.names, store.Name(store.Objects, object))
	}
	p.shards++
	if p.shards == mostLoose {
		p.flush()
	}
}

// flush must not run beside add.
func (p *packer) flush() {
	if p.shards >= leastPacked {
		_ = p.store.Pack(p.names) // Files that stay where they are serve as well.
	}
	p.names, p.shards = nil, 0
}
