"""From settings to loaded backends. A backend's libraries are imported only when it is chosen."""

from courtside.perception.interfaces import Detector, FlowEstimator, PoseEstimator
from courtside.settings.perception import FlowSettings, PoseSettings, SegmentSettings
from courtside.settings.section import Compute
from courtside.weights.catalog import BLAZEPOSE, SHIPPED_COURT_HEAD


def load_detector(settings: SegmentSettings, compute: Compute) -> Detector:
    from courtside.perception.court.detector import CourtDetector

    head = settings.weights or SHIPPED_COURT_HEAD
    return CourtDetector(head, settings.size, settings.threshold, compute)


def load_pose_estimator(settings: PoseSettings, compute: Compute) -> PoseEstimator:
    from courtside.perception.blazepose import BlazePose

    return BlazePose(settings.weights or BLAZEPOSE.checked(), settings.margin, compute)


def load_flow_estimator(settings: FlowSettings) -> FlowEstimator:
    from courtside.perception.flow import DisFlow

    return DisFlow(settings.model)
