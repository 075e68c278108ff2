#!/bin/bash
#SBATCH --job-name=train

# These lines tell traintail how the job ends, and give slurm-123.out a slurm-123.diagnosis beside it.
# The exit status is kept.
out=$(readlink /proc/$$/fd/1) err=$(readlink /proc/$$/fd/2)
finish() {
  trap "" TERM
  echo "traintail: exit $1" >&2
  [ -f "$out" ] || out=$err # Either may be /dev/null.
  [ -f "$err" ] || err=$out
  [ -f "$out" ] || return 0
  # Any other ending may be what tells jobs apart, as in train.101.
  case $out in *.out | *.err | *.log | *.txt | *.stdout) stem=${out%.*} ;; *) stem=$out ;; esac
  traintail scan "$out" "$err" >"$stem.diagnosis" 2>&1 || true
}
trap 'finish $?' EXIT
trap 'echo "traintail: signal TERM" >&2; exit 143' TERM
echo "traintail: start" >&2

srun python -u train.py
