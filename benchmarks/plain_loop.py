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

from courtside.perception.research.mmpose_checkpoint import read_tensors
from courtside.perception.research.mmpose_zoo import config_file
from courtside.perception.research.top_down import build_model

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
    poser, _ = build_model(config_file("rtmpose-t"))
    import ptlflow
    import torch
    from mmpose.apis import inference_topdown
    from ptlflow.utils.io_adapter import IOAdapter
    from ultralytics import YOLO

    poser.load_state_dict(read_tensors(options.rtmpose))
    poser.to(options.device)
    detector = YOLO(options.yolo)
    raft = ptlflow.get_model("raft_small", ckpt_path=str(options.raft)).to(options.device).eval()
    adapter = IOAdapter(raft, FLOW_SIZE[::-1], cuda=options.device != "cpu")
    spent: Counter[str] = Counter()

    @contextmanager
    def timing(part: str) -> Iterator[None]:
        before = time.process_time()
        yield
        spent[part] += time.process_time() - before

    previous, samples, people = None, 0, 0
    for frame in sampled(options.video):
        with timing("ultralytics"):
            [found] = detector.predict(frame, imgsz=YOLO_SIZE, device=options.device, verbose=False)
            boxes = found.boxes.xyxy[found.boxes.cls == PERSON].cpu().numpy()
        with timing("mmpose"):
            inference_topdown(poser, frame, boxes)
        small = cv2.resize(frame, FLOW_SIZE)
        with timing("ptlflow"), torch.no_grad():
            pair = [small if previous is None else previous, small]
            raft(adapter.prepare_inputs(pair))["flows"].cpu()
        if previous is None:
            spent.clear()
            cpu, wall = time.process_time(), time.perf_counter()
        else:
            samples, people = samples + 1, people + len(boxes)
        previous = small

    spent["all"] = time.process_time() - cpu
    for part, seconds in spent.items():
        print(f"{part:<12}{seconds * FPS / samples:6.2f} CPU-s per s")
    print(f"{(time.perf_counter() - wall) * FPS / samples:.2f} s per s on the clock")
    print(f"{samples} samples, with {people / samples:.1f} people in each")


if __name__ == "__main__":
    main()
