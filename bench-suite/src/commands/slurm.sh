# sh slurm.sh          submits the job array, and a report job that waits for it
# sh slurm.sh 3,7      submits only these tasks again, and the report job
# It prints the numbers of the jobs. Finished runs are never computed twice.
set -eu

# SLURM_CPUS_ON_NODE counts the cores that the job was given, however it asked for them.
case "${1-}" in
shard) flatrate resume "$dir" --shard "$SLURM_ARRAY_TASK_ID/$2" --threads "$SLURM_CPUS_ON_NODE" ;;
report) flatrate report "$dir" --threads "$SLURM_CPUS_ON_NODE" ;;
esac

cd "$dir"
mkdir -p slurm-logs
# sbatch would make an array of the report job too.
unset SBATCH_ARRAY_INX

# Any number of shards gives the same results.
most=$(scontrol show config | sed -n 's/^MaxArraySize *= *//p')
if [ "${most:-0}" -gt 0 ] && [ "$shards" -gt "$most" ]; then
    echo "This cluster's MaxArraySize is $most, so the sweep goes in $most shards, not $shards." >&2
    shards=$most
fi
all="0-$((shards - 1))"
tasks=${1:-$all}
case $tasks in *%*) throttle=%${tasks#*%} ;; esac
after=

# Each job waits for the one before, however that ended, so the report names what is missing.
chain() {
    job=$(submit --parsable --job-name=flatrate ${after:+"--dependency=afterany:$after"} "$@")
    after=${job%%;*}
    echo "$after"
}

# Tuning and each doubling of the trials need the whole round before them.
while [ "$rounds" -gt 0 ]; do
    chain --array="${tasks%\%*}$throttle" --output=slurm-logs/%A_%a.out slurm.sh shard "$shards"
    tasks=$all
    rounds=$((rounds - 1))
done
chain --output=slurm-logs/%j-report.out slurm.sh report
