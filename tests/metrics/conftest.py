import json

import pytest


@pytest.fixture
def save(tmp_path):
    """Write JSON under a name and give its path."""

    def save(name, content):
        path = tmp_path / name
        path.write_text(json.dumps(content))
        return path

    return save


@pytest.fixture
def files(save):
    """Write {video: [(start, end, sentence)]} as predictions, then as each reference file."""

    def files(predicted, *true, name="predictions.json"):
        keys = ("sentence", "score")
        results = {
            video: [{"timestamp": e[:2], **dict(zip(keys, e[2:], strict=False))} for e in events]
            for video, events in predicted.items()
        }
        references = [
            {
                video: {"timestamps": [e[:2] for e in events], "sentences": [e[2] for e in events]}
                for video, events in file.items()
            }
            for file in true
        ]
        paths = [save(f"references_{n}.json", file) for n, file in enumerate(references, 1)]
        return save(name, {"results": results}), paths

    return files
