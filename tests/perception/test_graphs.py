"""Converting a network once, and again only when what it is made of changes."""

import os
import resource
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from courtside import perception
from courtside.errors import CourtsideError
from courtside.perception.inference import sources
from courtside.perception.inference.graphs import converted, core, quantised, read_graph
from courtside.perception.inference.probes import probes

NETWORK = """
from torch import nn
from courtside.perception.toy_gain import GAIN

class Toy(nn.Conv2d):
    def __init__(self):
        super().__init__(3, 4, 1, bias=False)
        nn.init.ones_(self.weight)

    def forward(self, pictures):
        return GAIN * super().forward(pictures.float().permute(0, 3, 1, 2)).relu()
"""
builds = []


def make_toy():
    from courtside.perception.toy_network import Toy

    builds.append(Toy)
    return Toy()


@pytest.fixture(autouse=True)
def write_gain(tmp_path, monkeypatch):
    """The toy network lies in the package, and this rewrites a module that it imports."""
    monkeypatch.setenv("COURTSIDE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(perception, "__path__", [*perception.__path__, str(tmp_path)])
    monkeypatch.setattr(sources, "FOLDER", tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "toy_network.py").write_text(NETWORK)

    def write(code):
        (tmp_path / "toy_gain.py").write_text(code)
        for name in ("toy_gain", "toy_network"):
            sys.modules.pop(f"courtside.perception.{name}", None)

    write("GAIN = 2")
    builds.clear()
    return write


def output(graph):
    return core().compile_model(graph, "CPU")(np.ones((1, 1, 1, 3), np.uint8))[0].flat[0]


def test_changed_code_makes_a_new_graph_and_a_comment_does_not(write_gain):
    assert output(converted("toy", make_toy, [])) == 3 * 2
    write_gain("GAIN = 5")
    assert output(converted("toy", make_toy, [])) == 3 * 5
    write_gain('"""A gain."""\nGAIN = 5  # Five.\n"""No more."""')
    converted("toy", make_toy, [])
    assert len(builds) == 2


def test_a_new_graph_clears_away_those_that_nobody_has_used_for_a_month():
    used, unused = (converted(name, make_toy, []) for name in ("used", "unused"))
    for graph in (used, unused):
        os.utime(graph, (time.time() - 31 * 24 * 3600,) * 2)
    converted("used", make_toy, [])
    new = converted("new", make_toy, [])
    assert sorted(file.stem for file in new.parent.iterdir()) == [new.stem] * 2 + [used.stem] * 2


def test_workers_that_start_together_convert_once():
    with ThreadPoolExecutor(3) as pool:
        [graph] = set(pool.map(lambda _: converted("toy", make_toy, []), range(3)))
    assert (len(builds), output(graph)) == (1, 6)


def test_a_damaged_graph_is_named_and_deleting_it_mends_it():
    graph = converted("toy", make_toy, [])
    graph.with_suffix(".bin").write_bytes(b"cut")
    with pytest.raises(CourtsideError, match=rf"{graph.name} is damaged\. Delete it"):
        read_graph(graph)
    graph.unlink()
    assert output(converted("toy", make_toy, [])) == 6


def test_a_full_disk_names_the_graph_and_leaves_none(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(CourtsideError, match=r"toy-\w+\.(xml|bin)"):
            converted("toy", make_toy, [])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.glob("cache/openvino/*"))
    assert output(converted("toy", make_toy, [])) == 6


def test_quantising_is_offline_and_silent_and_other_examples_give_another_graph(monkeypatch, capfd):
    calls, examples = [], probes(16, 16)[:2]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address: calls.append(address))
    monkeypatch.setattr(socket.socket, "connect", lambda *address: calls.append(address))
    graph = converted("toy", make_toy, [])
    assert "FakeQuantize" in (in_int8 := quantised(graph, examples)).read_text()
    assert quantised(graph, examples) == in_int8 != quantised(graph, examples[:1])
    assert (calls, capfd.readouterr().out) == ([], "")


def test_text_is_read_with_onednn_held_to_avx2():
    script = (
        "import cv2, numpy; from courtside.perception.text import TextReader\n"
        "from courtside.settings.section import Compute\n"
        "line = cv2.putText(numpy.zeros((40, 70, 3), 'u1'), '47', (10, 32), 0, 1, [255] * 3, 2)\n"
        "print(TextReader(Compute()).read(line).characters)"
    )
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).split() == [
        b"47"
    ]
