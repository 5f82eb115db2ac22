# snakemake --profile workflow/profiles/gpu --config videos=my_clips stack=full
# For one machine with GPUs. Each job sees the one that is least busy. See docs/cluster.md.
cores: all
retries: 1
keep-going: true
rerun-incomplete: true

# How many jobs may hold a model on a GPU at once. Allow about four for each GPU.
resources:
  gpu_jobs: 4
set-resources:
  segment: {gpu_jobs: 1}
  regions: {gpu_jobs: 1}
  clips: {gpu_jobs: 1}
  train_model: {gpu_jobs: 1}
