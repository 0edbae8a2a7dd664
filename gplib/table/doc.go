// Package table holds columns of data. It reads them from files as people
// save them, does the few things to them that come before a fit, and shows
// them as text and HTML.
//
// Tables and columns are immutable and safe to share between goroutines.
// Whatever is passed in or handed out is a copy.
package table
