package memory

import (
	"math"
	"runtime"
	"runtime/debug"
	"testing"
	"testing/fstest"
)

func TestLinuxRoom(t *testing.T) {
	const (
		meminfo = "MemTotal:  9000 kB\nMemFree:  10 kB\nMemAvailable:  4000 kB\n"
		unified = "22 1 0:1 / / rw - ext4 /dev/vda rw\n30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
		machine = 4000 * 1024
	)
	type files = map[string]string // and, after a $, environment variables
	for _, c := range []struct {
		name  string
		files files
		want  room
	}{
		{"nothing to read", nil, room{unlimited, unlimited}},
		{"bare machine", files{
			"proc/meminfo":     meminfo,
			"proc/self/limits": "Max address space         unlimited            unlimited            bytes\n",
		}, room{machine, unlimited}},
		{"no estimate of what is available", files{"proc/meminfo": "MemTotal: 9000 kB\n"}, room{9000 * 1024, unlimited}},
		{"address space limit", files{
			"proc/self/limits": "Max stack size  8  8  bytes\nMax address space  5000  unlimited  bytes\n",
			"proc/self/status": "VmPeak:\t 3 kB\nVmSize:\t 2 kB\n",
		}, room{unlimited, 5000 - 2048}},
		{"data limit", files{
			"proc/self/limits": "Max data size  4000  unlimited  bytes\nMax address space  9000  unlimited  bytes\n",
			"proc/self/status": "VmSize:\t 2 kB\nVmData:\t 1 kB\n",
		}, room{unlimited, 4000 - 1024}},
		{"JupyterHub", files{"$MEM_LIMIT": "5000", "proc/self/status": "VmRSS:\t 2 kB\n"}, room{5000 - 2048, unlimited}},
		{"Slurm by the node", files{"$SLURM_MEM_PER_NODE": "3", "$SLURM_CPUS_ON_NODE": "4"}, room{3 << 20, unlimited}},
		{"Slurm by the CPU", files{"$SLURM_MEM_PER_CPU": "3", "$SLURM_CPUS_ON_NODE": "4"}, room{12 << 20, unlimited}},
		{"Slurm's whole node", files{"$SLURM_MEM_PER_NODE": "0", "$MEM_LIMIT": "lots", "proc/meminfo": meminfo}, room{machine, unlimited}},
		{"version 1 with a limit on an ancestor that is out of sight", files{
			"proc/self/cgroup":                           "4:memory:/pod/abc\n",
			"proc/self/mountinfo":                        "32 30 0:28 /pod/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
			"sys/fs/cgroup/memory/memory.usage_in_bytes": "700\n",
			"sys/fs/cgroup/memory/memory.stat":           "hierarchical_memory_limit 1000\nhierarchical_memsw_limit 2000\n",
		}, room{300, unlimited}},
		{"version 2 container with cached files", files{
			"proc/meminfo": meminfo, "proc/self/mountinfo": unified, "proc/self/cgroup": "0::/\n",
			"sys/fs/cgroup/memory.max":     "1000\n",
			"sys/fs/cgroup/memory.high":    "max\n",
			"sys/fs/cgroup/memory.current": "900\n",
			"sys/fs/cgroup/memory.stat":    "anon 400\ninactive_file 300\nactive_file 200\n",
		}, room{600, unlimited}},
		{"version 2 with a tighter ancestor", files{
			"proc/meminfo": meminfo, "proc/self/mountinfo": unified, "proc/self/cgroup": "0::/user/job\n",
			"sys/fs/cgroup/user/job/memory.max":     "1000\n",
			"sys/fs/cgroup/user/job/memory.current": "100\n",
			"sys/fs/cgroup/user/memory.high":        "2000\n",
			"sys/fs/cgroup/user/memory.current":     "1700\n",
		}, room{300, unlimited}},
		{"over the limit", files{
			"proc/self/mountinfo": unified, "proc/self/cgroup": "0::/\n",
			"sys/fs/cgroup/memory.high": "1000\n", "sys/fs/cgroup/memory.current": "1200\n",
		}, room{0, unlimited}},
		{"version 1 container", files{
			"proc/meminfo":     meminfo,
			"proc/self/cgroup": "5:cpu,cpuacct:/other\n4:memory:/docker/abc\n0::/\n",
			"proc/self/mountinfo": "31 30 0:27 /other /sys/fs/cgroup/cpu ro - cgroup cgroup rw,cpu,cpuacct\n" +
				"32 30 0:28 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n",
			"sys/fs/cgroup/memory/memory.usage_in_bytes": "700\n",
			"sys/fs/cgroup/memory/memory.stat":           "inactive_file 1\ntotal_inactive_file 50\n",
		}, room{350, unlimited}},
		{"version 1 without a limit", files{
			"proc/self/cgroup":                           "4:memory:/\n",
			"proc/self/mountinfo":                        "32 30 0:28 / /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
		}, room{unlimited, unlimited}},
		{"malformed files", files{
			"proc/meminfo": "MemAvailable:\n", "proc/self/cgroup": "0:\n", "proc/self/mountinfo": "1 - cgroup2\n" + unified,
			"sys/fs/cgroup/memory.max": "lots\n",
		}, room{unlimited, unlimited}},
	} {
		root := fstest.MapFS{}
		for name, text := range c.files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := linuxRoom(root, func(name string) string { return c.files["$"+name] }); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestTheHeapCounts(t *testing.T) {
	for _, c := range []struct {
		system room
		limit  uint64
		want   uint64
		known  bool
	}{
		{room{unlimited, unlimited}, math.MaxInt64, 0, false},
		{room{1000, unlimited}, math.MaxInt64, 1020, true},
		{room{1000, 500}, math.MaxInt64, 550, true},
		{room{1000, 500}, 200, 150, true},
		{room{unlimited, unlimited}, 10, 0, true},
	} {
		got, known := available(c.system, heap{total: 100, free: 20, released: 30, limit: c.limit})
		if got != c.want || known != c.known {
			t.Errorf("%+v: got %d, %v", c, got, known)
		}
	}
}

func TestAvailableOnThisMachine(t *testing.T) {
	supported := runtime.GOOS == "linux" || runtime.GOOS == "darwin" || runtime.GOOS == "windows"
	if bytes, known := Available(); supported && (!known || bytes < 1<<20 || bytes > 1<<50) {
		t.Errorf("Available() = %d, %v", bytes, known)
	}
	const limit = 64 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
	if bytes, known := Available(); !known || bytes == 0 || bytes >= limit {
		t.Errorf("under a limit of %d, Available() = %d, %v", limit, bytes, known)
	}
}

func BenchmarkAvailable(b *testing.B) {
	for b.Loop() {
		Available()
	}
}
