// Package config is internal.
package config

// Config holds a setting.
type Config struct{ Steps int }
