#!/usr/bin/env bash
# lowest.sh FOLDER: runs the main job with every direct dependency at its lower bound. Needs uv.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1"
folder=$(cd "$1" && pwd)

cd "$checkout"
uv venv --quiet --clear --python 3.11 "$folder/venv"
source "$folder/venv/bin/activate"
# Without the constraints, uv would quietly take a later version where a bound cannot be installed.
sed -n 's/^ *"\([a-z0-9-]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml > "$folder/bounds.txt"
uv pip install --quiet --resolution lowest-direct --requirement pyproject.toml \
    --constraint "$folder/bounds.txt"
uv pip install --quiet --no-deps --no-cache .

# Networks that newer libraries converted would hide a failure, so the cache is new too.
rm -rf "$folder/trial"
mkdir "$folder/trial"
cd "$folder/trial"
unset PYTHONPATH
export COURTSIDE_CACHE=$PWD/cache
set -x

courtside --help > /dev/null
courtside run --help > /dev/null
snakemake results/simulated/{annotations.json,videos/sim_001.mp4} --cores 1 --quiet all \
    --snakefile "$checkout/Snakefile" --directory simulation --config 'simulation={clips: 1}'
cp simulation/results/simulated/videos/sim_001.mp4 .
courtside run sim_001.mp4 -o out report features
grep --quiet '"sentence"' out/results/captions/sim_001.json
test -s out/results/report/index.html
courtside export out -o plays.csv
courtside score out/results/predictions.json simulation/results/simulated/annotations.json
