// Package cron compares six-field cron expressions with Spring's and Quartz's own classes.
package cron
