// Package gplib fits Gaussian processes. In a notebook it is preloaded as gp.
package gplib
