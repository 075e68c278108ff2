#!/bin/bash
#SBATCH --job-name=train
#SBATCH --requeue
#SBATCH --open-mode=append

# This script goes back into the queue after a failure that a retry can help, and ends after any other.
traintail exec --exit-on-retry 75 --history "slurm-$SLURM_JOB_ID.history" -- srun python -u train.py
status=$?
if [ $status = 75 ] && [ "${SLURM_RESTART_COUNT:-0}" -lt 3 ]; then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit $status
