#!/usr/bin/env bash
# Runs the Slurm tests on a private cluster of two nodes, in a network namespace and
# a folder of its own. It needs Debian or Ubuntu, and root or sudo.
#
#   test-slurm.sh [COMMAND...]    runs COMMAND on that cluster instead of the tests
set -euo pipefail
self=$(realpath "$0")
PATH=$PATH:/usr/sbin:/sbin

as_root() {
	if ((EUID == 0)); then "$@"; else sudo --preserve-env env PATH="$PATH" "$@"; fi
}

install_packages() {
	local missing=() pair
	for pair in slurmctld:slurmctld slurmd:slurmd sbatch:slurm-client munged:munge ip:iproute2; do
		command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
	done
	((${#missing[@]})) || return 0
	as_root "$self" --install "${missing[@]}"
}

# Debian starts a daemon on installing it, unless policy-rc.d forbids that.
install_quietly() {
	if [[ ! -e /usr/sbin/policy-rc.d ]]; then
		trap 'rm -f /usr/sbin/policy-rc.d' EXIT
		printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
		chmod +x /usr/sbin/policy-rc.d
	fi
	export DEBIAN_FRONTEND=noninteractive
	apt-get -qq update
	apt-get -qq install -y --no-install-recommends "$@" >/dev/null
	for package; do
		if [[ -d /run/systemd/system && $package =~ ^(slurmctld|slurmd|munge)$ ]]; then
			systemctl --quiet disable "$package"
		fi
	done
}

configure() {
	cat >"$SLURM_CONF" <<-END
		ClusterName=test
		SlurmctldHost=$(hostname -s)(127.0.0.1)
		SlurmUser=root
		AuthInfo=socket=$state/munge.socket
		StateSaveLocation=$state/controller
		SlurmctldPidFile=$state/slurmctld.pid
		SlurmdPidFile=$state/%n.pid
		SlurmdSpoolDir=$state/%n
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		MpiDefault=none
		MailProg=/bin/true
		SlurmdParameters=config_overrides
		SelectType=select/cons_tres
		SelectTypeParameters=CR_CPU
		SchedulerParameters=sched_interval=1,batch_sched_delay=0,sched_min_interval=0
		ReturnToService=2
		MaxArraySize=6
		NodeName=one NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=6821 CPUs=2 RealMemory=2000
		NodeName=two NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=6822 CPUs=2 RealMemory=2000
		PartitionName=main Nodes=one,two Default=YES MaxTime=60 State=UP
		PartitionName=second Nodes=two MaxTime=60 State=UP
		PartitionName=small Nodes=two MaxMemPerNode=100 State=UP
		PartitionName=private Nodes=two AllowAccounts=others State=UP
		PartitionName=closed Nodes=two State=DOWN
	END
}

# start NAME COMMAND... runs a daemon in the foreground, as a child of this script.
start() {
	"${@:2}" >"$state/$1.log" 2>&1 &
	daemons=($! "${daemons[@]}")
}

# await COMMAND... waits up to 20 s for a command to succeed.
await() {
	local deadline=$((SECONDS + 20))
	until "$@" 2>/dev/null; do
		if ((SECONDS > deadline)); then
			echo "gave up waiting for: $*" >&2
			tail -n 20 "$state"/*.log >&2
			return 1
		fi
		sleep 0.1
	done
}

nodes_idle() { [[ $(sinfo --noheader --partition=main --states=idle --format=%D) == 2 ]]; }
queue_empty() { [[ -z $(squeue --noheader) ]]; }

stop() {
	set +e
	if ((ready)) && ! queue_empty; then
		scancel --user=root
		await queue_empty
	fi
	for pid in "${daemons[@]}"; do
		kill "$pid" 2>/dev/null
		wait "$pid"
	done
	rm -rf "$state"
}

run_on_cluster() {
	# Slurm resolves names only if some address is not the loopback's.
	ip link set lo up
	ip link add near type veth peer name far
	ip address add 192.0.2.1/24 dev near
	ip link set near up

	state=$(mktemp -d) daemons=() ready=0
	trap stop EXIT
	trap 'exit 130' INT TERM
	chmod 755 "$state" # munged wants its socket within everyone's reach
	mkdir "$state"/{controller,one,two}
	unset "${!SLURM_@}" "${!SBATCH_@}" "${!SQUEUE_@}" "${!SCANCEL_@}"
	export SLURM_CONF=$state/slurm.conf GPNB_TEST_SLURM=1
	configure
	(umask 077 && head -c 128 /dev/urandom >"$state/munge.key")

	start munged munged --foreground --socket="$state/munge.socket" --key-file="$state/munge.key" \
		--pid-file="$state/munged.pid" --seed-file="$state/munged.seed"
	await test -S "$state/munge.socket"
	start slurmctld slurmctld -D -c
	start one slurmd -D -N one
	start two slurmd -D -N two
	await nodes_idle
	ready=1
	"$@"
}

case ${1:-} in
--install) install_quietly "${@:2}" ;;
--inside) run_on_cluster "${@:2}" ;;
*)
	install_packages
	if (($# == 0)); then
		cd "$(dirname "$self")/.."
		build=$(mktemp -d)
		trap 'rm -rf "$build"' EXIT
		go test -c -o "$build/gpnb.test" ./cmd/gpnb
		set -- "$build/gpnb.test" -test.v -test.run '^TestSlurm' -test.parallel 4 -test.timeout 3m
	fi
	as_root unshare --net "$self" --inside "$@"
	;;
esac
