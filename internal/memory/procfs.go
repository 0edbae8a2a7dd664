package memory

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// linuxRoom reads the limits from the environment, and from /proc and /sys in the given root file system.
func linuxRoom(root fs.FS, getenv func(string) string) room {
	const kB = 1024
	r := room{physical: cgroupRoom(root), virtual: unlimited}
	meminfo := read(root, "proc/meminfo")
	if free, ok := number(meminfo, "MemAvailable:"); ok {
		r.physical = min(r.physical, free*kB)
	} else if total, ok := number(meminfo, "MemTotal:"); ok {
		r.physical = min(r.physical, total*kB)
	}
	status := read(root, "proc/self/status")
	if limit := statedLimit(getenv); limit != unlimited {
		resident, _ := number(status, "VmRSS:")
		r.physical = min(r.physical, minus(limit, resident*kB))
	}
	limits := read(root, "proc/self/limits")
	for _, names := range rlimits {
		if limit, ok := number(limits, names.limit); ok {
			mapped, _ := number(status, names.use)
			r.virtual = min(r.virtual, minus(limit, mapped*kB))
		}
	}
	return r
}

// rlimits are ulimit -v and ulimit -d. Since Linux 4.7 the second covers private mappings, and so the Go heap.
var rlimits = []struct{ limit, use string }{{"Max address space", "VmSize:"}, {"Max data size", "VmData:"}}

// statedLimit returns the least that JupyterHub and Slurm say the process may use.
// Either may enforce it by polling, and then no cgroup shows it.
func statedLimit(getenv func(string) string) uint64 {
	const MB = 1 << 20
	value := func(name string) uint64 {
		v, _ := number(getenv(name), "")
		return v
	}
	limit := uint64(unlimited)
	for _, bytes := range []uint64{
		value("MEM_LIMIT"),
		value("SLURM_MEM_PER_NODE") * MB,
		value("SLURM_MEM_PER_CPU") * MB * max(1, value("SLURM_CPUS_ON_NODE")),
	} {
		if bytes > 0 { // --mem=0 asks for the whole node
			limit = min(limit, bytes)
		}
	}
	return limit
}

// A controller names the files of one version of the memory cgroup.
type controller struct {
	fileSystem string
	option     string // in mount options and /proc/self/cgroup; version 2 has none
	limits     []string
	usage      string
	statPrefix string
}

var controllers = []controller{
	{"cgroup", "memory", []string{"memory.limit_in_bytes"}, "memory.usage_in_bytes", "total_"},
	{"cgroup2", "", []string{"memory.max", "memory.high"}, "memory.current", ""},
}

// cgroupRoom returns the least room left in the process's cgroup and its visible ancestors.
func cgroupRoom(root fs.FS) uint64 {
	groups, mounts := read(root, "proc/self/cgroup"), read(root, "proc/self/mountinfo")
	least := uint64(unlimited)
	for _, c := range controllers {
		mount, group, ok := c.locate(groups, mounts)
		for ok {
			least = min(least, c.room(root, path.Join(".", mount, group)))
			group, ok = path.Dir(group), group != "/"
		}
	}
	return least
}

// locate returns where the controller is mounted, and the process's group beneath that.
func (c controller) locate(groups, mounts string) (mount, group string, ok bool) {
	named := func(list string) bool { return slices.Contains(strings.Split(list, ","), c.option) }
	for line := range strings.Lines(groups) {
		// id:controllers:path
		if fields := strings.SplitN(strings.TrimSpace(line), ":", 3); len(fields) == 3 && named(fields[1]) {
			group = fields[2]
		}
	}
	for line := range strings.Lines(mounts) {
		// id parent device root mountpoint ... - type source options
		before, after, _ := strings.Cut(line, " - ")
		place, kind := strings.Fields(before), strings.Fields(after)
		if len(place) < 5 || len(kind) < 3 || kind[0] != c.fileSystem || c.option != "" && !named(kind[2]) {
			continue
		}
		// A container may see only its own part of the tree.
		if below, inside := strings.CutPrefix(group+"/", strings.TrimSuffix(place[3], "/")+"/"); inside {
			return place[4], path.Join("/", below), true
		}
	}
	return "", "", false
}

// room returns one group's limit less its use. Cached files do not count, as they are
// dropped when memory runs short.
func (c controller) room(root fs.FS, dir string) uint64 {
	const noLimit = 1 << 62 // version 1 shows the absence of a limit as a larger number
	limit := uint64(noLimit)
	for _, name := range c.limits {
		if v, ok := number(read(root, path.Join(dir, name)), ""); ok {
			limit = min(limit, v)
		}
	}
	// Version 1 also gives the least limit of the ancestors, which a container cannot see.
	stat := read(root, path.Join(dir, "memory.stat"))
	if v, ok := number(stat, "hierarchical_memory_limit "); ok {
		limit = min(limit, v)
	}
	if limit == noLimit {
		return unlimited
	}
	used, _ := number(read(root, path.Join(dir, c.usage)), "")
	active, _ := number(stat, c.statPrefix+"active_file ")
	inactive, _ := number(stat, c.statPrefix+"inactive_file ")
	return minus(limit, minus(used, active+inactive))
}

// read returns the text of a file, or nothing if it cannot be read.
func read(root fs.FS, name string) string {
	data, _ := fs.ReadFile(root, name)
	return string(data)
}

// number returns the number that follows key at the start of a line.
func number(text, key string) (uint64, bool) {
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, key); ok {
			for word := range strings.FieldsSeq(rest) {
				v, err := strconv.ParseUint(word, 10, 64)
				return v, err == nil
			}
		}
	}
	return 0, false
}
