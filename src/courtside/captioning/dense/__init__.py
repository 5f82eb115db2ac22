"""The dense captioner of Li, Yao, Pan et al., CVPR 2018. Times are shares of the video."""
