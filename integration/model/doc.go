// Package model checks queues against a record of what Go and Java clients did to them,
// all at once: a long, shuffled queue while its order list is being sorted, and a queue
// whose workers snooze, retry and are replaced.
package model
