"""The sports narrator of Yu et al., CVPR 2018."""
