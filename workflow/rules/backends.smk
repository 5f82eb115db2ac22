# The software and the weights that the chosen backends need.

from courtside.perception.backends import RESEARCH, downloads, require_installed
from snakemake.settings.types import DeploymentMethod

if DeploymentMethod.CONDA not in workflow.deployment_settings.deployment_method:
    try:
        for section in (SETTINGS.segment, SETTINGS.flow, SETTINGS.pose):
            require_installed(section.backend)
    except CourtsideError as error:
        refuse(error)


def environment(backend):
    return str(Path(ENVIRONMENT).with_name("full.yaml")) if backend in RESEARCH else ENVIRONMENT


def weights_for(settings):
    return [fetched(name) for name in downloads(settings)]
