"""torch's meta device, held to a GPU's rules, so that code for GPUs runs without one."""

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from courtside.settings.section import Compute

META = Compute.model_construct(device="meta")
aten = torch.ops.aten
MAY_MIX_DEVICES = (aten.copy_, aten.index, aten.index_put_, aten._has_compatible_shallow_copy_type)


class MetaGpu(TorchDispatchMode):
    """In this thread, mixing devices is an error, and what is copied to the CPU is zeros."""

    def __init__(self):
        super().__init__()
        self.convolutions = []
        """The device, the type and the batch size of each one's input."""

    def __torch_dispatch__(self, operation, _types, arguments=(), keywords=None):
        keywords, kind = keywords or {}, operation.overloadpacket
        tensors = [leaf for leaf in tree_leaves((arguments, keywords)) if torch.is_tensor(leaf)]
        devices = {tensor.device.type for tensor in tensors if tensor.ndim}
        if len(devices) > 1 and kind not in MAY_MIX_DEVICES:
            raise RuntimeError(f"{operation} got tensors on {sorted(devices)}")
        if kind in (aten.convolution, aten.conv2d, aten.conv3d):
            self.convolutions.append((tensors[0].device.type, tensors[0].dtype, len(tensors[0])))
        to_cpu = kind is aten._to_copy and keywords.get("device") == torch.device("cpu")
        if to_cpu and tensors[0].is_meta:
            return torch.zeros(tensors[0].shape, dtype=keywords.get("dtype", tensors[0].dtype))
        return operation(*arguments, **keywords)
