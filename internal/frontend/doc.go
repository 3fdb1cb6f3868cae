// Package frontend has what the command and the inspector share, so that they read the
// same input in the same way and use the same words: selectors and due times as text,
// the actions, the codec of a queue, and the formatting of counts and durations.
package frontend
