package call

// This file asks the user before hours of stored work are done again.

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/terminal"
)

// confirmer asks one question at a time.
func confirmer(display terminal.Display) func(context.Context, string, string, time.Duration) bool {
	var mutex sync.Mutex
	return func(ctx context.Context, stage, reason string, spent time.Duration) bool {
		mutex.Lock()
		defer mutex.Unlock()
		display.Print(terminal.Clean(fmt.Sprintf("%s is stale (%s), and its last build took %s.\nDo it again? [y/N]\n", stage, reason, terminal.Duration(spent))))
		return terminal.Agrees(ctx)
	}
}
