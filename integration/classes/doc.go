// Package classes tests, beside real Redisson, a class that changes while its
// objects wait, and the values and releases that Java writes in a way of their own.
package classes
