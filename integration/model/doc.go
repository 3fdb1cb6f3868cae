// Package model checks a long, shuffled queue against a record of what Go and Java
// clients did to it, all at once and while its order list is being sorted.
package model
