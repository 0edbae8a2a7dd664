package gplib

type expertSettings struct{}
