#!/usr/bin/env bash
# One task of the array that ci/slurm/submit starts: shard.sbatch LANECHECK fuzz|sweep [OPTION...]
# A task that is requeued or reaches its time limit keeps its findings, and resumes.
#SBATCH --job-name=lanecheck
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:TERM@60
set -euo pipefail

exec "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --jobs "$SLURM_CPUS_ON_NODE"
