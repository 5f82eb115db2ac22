# Snakemake reads this by itself. Its usual scheduler starts a solver for each job, which for a
# folder of short clips costs more than most of the jobs do.
scheduler: greedy
