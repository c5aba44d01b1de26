#!/usr/bin/env bash
# Runs its arguments beside a one-node Slurm, as root, with Debian's slurmctld, slurmd, slurm-client,
# munge and iproute2. Network, mounts and processes are in namespaces of their own: only loopback
# exists, the machine's /etc/slurm is hidden and not changed, and the daemons end with the command.
set -euo pipefail
if [[ $$ != 1 ]]; then
    exec unshare --net --mount --pid --fork --kill-child --mount-proc bash "$0" "$@"
fi

state="$(mktemp -d)"
trap 'rm -rf "$state"' EXIT
host="$(hostname -s)"
chmod 755 "$state"
mkdir "$state"/{munge,state,spool}
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # Slurm resolves no name without a second address
mount -t tmpfs slurm /etc/slurm

cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge/socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$state/state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
MinJobAge=3600
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(env -u OMP_NUM_THREADS nproc) RealMemory=16000
PartitionName=main Nodes=$host Default=YES MaxTime=INFINITE State=UP
CONF
echo "CgroupPlugin=cgroup/v1" >/etc/slurm/cgroup.conf

mungekey --create --keyfile "$state/munge/key"
munged --force --socket "$state/munge/socket" --key-file "$state/munge/key" \
    --log-file "$state/munge/log" --pid-file "$state/munge/pid" --seed-file "$state/munge/seed"
slurmctld
slurmd
for _ in {1..60}; do
    if [[ "$(sinfo --noheader --format %t)" == idle ]]; then
        "$@"
        exit
    fi
    sleep 1
done
tail "$state"/*.log
exit 1
