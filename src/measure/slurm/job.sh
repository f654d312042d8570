#!/bin/sh
# The user's options, and SBATCH_* variables, override these.
#SBATCH --job-name=tilewright
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=CPUS
#SBATCH --output=/dev/null

# The arguments are the worker, then a task's folder for each index of the array.
worker=$1
shift $((SLURM_ARRAY_TASK_ID + 1))
job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
exec >>"$1/$job.log" 2>&1
exec "$worker" job "$1" "$job" "$SLURMD_NODENAME"
