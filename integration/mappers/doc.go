// Package mappers compares package jackson with real Jackson 2 and 3, under each
// setting of a mapper and each annotation that changes a name or a form.
package mappers
