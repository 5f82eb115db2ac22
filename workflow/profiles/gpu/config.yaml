# snakemake --profile workflow/profiles/gpu --config videos=my_clips stack=full
# For one machine with GPUs. Each job sees the one that is least busy. See docs/cluster.md.
cores: all
retries: 1
keep-going: true
rerun-incomplete: true

# How many jobs may use the GPUs at once. A job seldom fills one, so allow about four for each.
resources:
  gpu: 4
