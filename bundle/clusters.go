package bundle

// NotCollected is the Outcome of a read that was left out on purpose, such as that of a cluster which is not the test's.
const NotCollected Outcome = "not-collected"
