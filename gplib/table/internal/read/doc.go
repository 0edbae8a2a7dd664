// Package read turns the bytes of a file into typed columns.
//
// The format is told from the content, never the name. Each format hands over
// the cells of its columns: text as fields, and xlsx, JSON and Parquet as the
// numbers, times and strings that they store. Text and sheets first have their
// header and footer found. One step then settles what each column holds.
//
// In xlsx, JSON and Parquet a number stays a number and a string stays text, so NA and 007 are
// labels. Strings that are dates are the exception, as are quoted numbers in xlsx and JSON if some
// have fractions or the file quotes them all, and no spelling would be lost. A merged cell gives each
// of its rows its value. pandas' index comes first; in JSON it is data if it holds dates or fractions,
// or has only one column beside it.
//
// A column's decimal mark is taken from its own numbers, or else from the other columns. If all of
// them could be read both ways, the separator decides:
//
//	separator   1.234                   1,234
//	comma       1.234                   1234, with a warning
//	semicolon   an error                1.234, with a warning
//	other       1.234, unless the       an error
//	            column also has a 950
//
// Whether the day or the month comes first is decided over the whole column. If both fit it is an
// error, except that dotted dates are day first. Years of two digits run from 1969 to 2068.
//
// A column that mixes numbers and words holds numbers if they fill half of its cells, or take more
// different values than the words do. Its words are then an error, but only when it is used.
// Otherwise it holds labels, with a warning.
package read
