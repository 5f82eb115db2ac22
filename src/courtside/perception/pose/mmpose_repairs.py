"""What mmpose 1.3 needs in order to import beside NumPy 2, mmcv-lite and today's setuptools.

Each repair is made only where the real thing is absent.
"""

import sys
from importlib import import_module
from importlib.metadata import distribution
from importlib.util import find_spec
from types import ModuleType
from typing import Any, NoReturn


def repair() -> None:
    """Call this before importing mmpose."""
    if _absent("xtcocotools"):
        for part in ("", ".coco", ".cocoeval", ".mask"):
            sys.modules[f"xtcocotools{part}"] = import_module(f"pycocotools{part}")
    if _absent("mmcv._ext"):
        _stand_in("mmcv.ops", MultiScaleDeformableAttention=_unavailable)
    if _absent("mmdet"):
        _stand_in("mmdet")
        _stand_in("mmdet.utils", ConfigType=dict, reduce_mean=_unavailable)
    if _absent("pkg_resources"):
        for name in ("mmengine.utils", "mmengine.config.config"):
            vars(import_module(name))["get_installed_path"] = _installed_path


def _absent(module: str) -> bool:
    return module not in sys.modules and not find_spec(module)


def _stand_in(name: str, **members: Any) -> None:
    vars(sys.modules.setdefault(name, ModuleType(name))).update(members)


def _unavailable(*_arguments: Any, **_keywords: Any) -> NoReturn:
    raise ImportError("this model needs mmdet and the compiled mmcv, which are not installed")


def _installed_path(package: str) -> str:
    return str(distribution(package).locate_file(package))
