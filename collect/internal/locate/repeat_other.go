//go:build !linux

package locate

import (
	"context"
	"time"
)

// repeat does nothing, as only Linux has processes to scan.
func repeat(context.Context, time.Duration, func()) {}
