# snakemake --profile workflow/profiles/cluster-generic --config videos=season
# For any scheduler: rewrite the three commands, and status.sh. As given, they use Slurm.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  mkdir -p logs && sbatch --parsable --job-name={name} --output=logs/cluster-%j.log
  --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime}
  $([ {resources.gpu} = 0 ] || echo --gpus={resources.gpu})
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: scancel
max-status-checks-per-second: 2
jobs: 200
retries: 2 # Each try asks for more memory and time, and goes on where the last one stopped.
keep-going: true
rerun-incomplete: true
latency-wait: 60

# Rules for one video work out their own memory and time from its length. These are for the others.
default-resources:
  mem_mb: 4000 * attempt
  runtime: 60 * attempt
  turn: 1
  gpu: 0
set-resources:
  train_model: &training
    mem_mb: 6000 * attempt
    runtime: 480 * attempt
  experiment_train: *training

# Videos under a minute: so many go into one cluster job, which works through them in turn.
# Side by side, their threads and GPUs would add up.
resources:
  turn: 1
set-resource-scopes:
  turn: local
group-components:
  indexing: 50
  extraction: 10
  telling: 25
  drawing: 25
