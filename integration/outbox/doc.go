// Package outbox tests delayed/outbox on real databases, and measures it beside river. It is a
// module of its own so that the library needs no driver.
//
// Without the tag integration the tests use SQLite and an embedded Redis. With it they use a
// real Redis, and also start PostgreSQL, MariaDB and MySQL.
package outbox
