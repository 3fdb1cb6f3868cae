package worker

// patternConfig holds the options that only a pattern takes.
type patternConfig struct{}
