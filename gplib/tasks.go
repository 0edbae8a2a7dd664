package gplib

type taskSettings struct{}
