package parallel

// IsClosed reports, without waiting, whether a channel has been closed. Nothing may ever be sent on the channel.
func IsClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
