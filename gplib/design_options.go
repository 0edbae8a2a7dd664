package gplib

type designSettings struct{}
