// Package search finds covariances for some data. Package grammar says which forms
// to try next; this one fits them, and ranks the best.
//
// A form is a sum of products in a canonical order, so equivalent strings are fitted once.
// Starting from noise alone, the leading form has up to four rounds of children, each only
// while it stays ahead:
//
//  1. without a summand, a factor, a column or one side of a changepoint;
//  2. with a new summand, factor or column;
//  3. with one term exchanged for another kind;
//  4. with a step, or with a part that changes at some place.
//
// A child starts at its parent's values, with new frequencies and places from the parent's
// residuals, and its climb is given up when it plainly cannot lead. When no child improves on
// the leader, the closest rivals of another structure are grown, and the search ends. Forms of
// cycles and lines alone are grown however far behind they are, because one se can pass for two
// cycles. With several inputs, new terms are tried on the three columns where the residuals show
// most. A text column of up to 12 levels is read by group.
//
// # What is listed
//
// Among hundreds of forms and frequencies, some win on BIC by chance. So with d inputs the first
// row is chosen with further charges: 2 log 4nd for each cycle, and log nd for each changepoint
// and each linear factor. The whole penalty is then scaled by n/(n − k). A form with a lower BIC
// than the first is named only in a note.
//
// Each term is held to what its sentence says, so a plain fit of the form may reach a higher
// evidence. A cycle repeats more than 1.5 times in the data. A changepoint has five rows, or 2% of
// them, on each side. The noise is at least 1e-4 of the spread of y. A form has at most n/3
// parameters, 24 terms, and three factors in a product.
//
// Above 1,000 rows, forms are tried on 800: of a series, eight runs of neighbours and random rows
// between them. The best four are fitted to up to 2,000 rows, and ranked by their evidence on all.
package search
