"""Running stages: in warm workers or in this process, with checks and estimates beforehand."""
