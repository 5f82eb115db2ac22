"""The loop that a researcher would write: ultralytics, mmpose and ptlflow, a frame at a time.

    python benchmarks/plain_loop.py VIDEO YOLO.pt RTMPOSE_T.pth RAFT_SMALL.ckpt [--device cuda]

It sees the frames that courtside samples, and each library has its defaults. The time leaves out
imports, loading and the first sample. It stores nothing, and makes no region or clip features.
"""

import argparse
import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from courtside.perception.inference.checkpoints import Checkpoint
from courtside.perception.pose.mmpose_zoo import config_file
from courtside.perception.pose.top_down import build_model

FPS, YOLO_SIZE, FLOW_SIZE, PERSON = 10, 1280, (640, 360), 0


def sampled(video: Path) -> Iterator[np.ndarray]:
    capture = cv2.VideoCapture(str(video))
    every, number = round(capture.get(cv2.CAP_PROP_FPS) / FPS), 0
    while (frame := capture.read()[1]) is not None:
        if number % every == 0:
            yield frame
        number += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("video", "yolo", "rtmpose", "raft"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()

    os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false")
    # This also makes mmpose importable.
    pose_model, _ = build_model(config_file("rtmpose-t"))
    import ptlflow
    import torch
    from mmpose.apis import inference_topdown
    from ptlflow.utils.io_adapter import IOAdapter
    from ultralytics import YOLO

    pose_model.load_state_dict(Checkpoint(options.rtmpose, "rtmpose-t", "").read())
    pose_model.to(options.device)
    detector = YOLO(options.yolo)
    raft = ptlflow.get_model("raft_small", ckpt_path=str(options.raft)).to(options.device).eval()
    adapter = IOAdapter(raft, FLOW_SIZE[::-1], cuda=options.device != "cpu")
    cpu_seconds: Counter[str] = Counter()

    @contextmanager
    def timing(part: str) -> Iterator[None]:
        before = time.process_time()
        yield
        cpu_seconds[part] += time.process_time() - before

    previous, samples, people = None, 0, 0
    for frame in sampled(options.video):
        with timing("ultralytics"):
            [yolo] = detector.predict(frame, imgsz=YOLO_SIZE, device=options.device, verbose=False)
            boxes = yolo.boxes.xyxy[yolo.boxes.cls == PERSON].cpu().numpy()
        with timing("mmpose"):
            inference_topdown(pose_model, frame, boxes)
        small = cv2.resize(frame, FLOW_SIZE)
        with timing("ptlflow"), torch.no_grad():
            pair = [small if previous is None else previous, small]
            raft(adapter.prepare_inputs(pair))["flows"].cpu()
        if previous is None:
            cpu_seconds.clear()
            cpu, wall = time.process_time(), time.perf_counter()
        else:
            samples, people = samples + 1, people + len(boxes)
        previous = small

    cpu_seconds["all"] = time.process_time() - cpu
    for part, seconds in cpu_seconds.items():
        print(f"{part:<12}{seconds * FPS / samples:6.2f} CPU-s per s")
    print(f"{(time.perf_counter() - wall) * FPS / samples:.2f} s per s on the clock")
    print(f"{samples} samples, with {people / samples:.1f} people in each")


if __name__ == "__main__":
    main()
