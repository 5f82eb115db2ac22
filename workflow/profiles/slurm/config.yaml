# snakemake --profile workflow/profiles/slurm --config videos=season
# Add your site's slurm_account and slurm_partition under default-resources. See docs/cluster.md.
executor: slurm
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
