# For `snakemake --sdm conda`: the jobs of the ultralytics, mmpose and ptlflow backends.
# conda cannot give pip `--no-deps`, which mmpose needs, so Snakemake installs the packages
# afterwards, with full.post-deploy.sh. `make pins` writes that file.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
