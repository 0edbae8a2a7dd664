package gplib

type searchSettings struct{}
