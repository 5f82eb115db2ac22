import json

import numpy as np
import pytest
from PIL import ExifTags, Image

from courtside.cache.labels import Kind
from courtside.corpus.boxes import read_boxes, select_groups
from courtside.errors import CourtsideError

NAMES = ["Players", "coach", "basketball", "hoop"]
LINES = "0 0.25 0.5 0.1 0.4\n1 0.5 0.5 0.1 0.1\n2 0.6 0.2 0.02 0.04\n3 0.8 0.3 0.1 0.3\n"
PIXELS = [[40, 30, 20, 40], [90, 45, 20, 10], [118, 18, 4, 4], [150, 15, 20, 30]]
# The rim loses its net: 20 pixels wide, so 8 high.
EXPECTED = [[0.2, 0.3, 0.3, 0.7], [0.59, 0.18, 0.61, 0.22], [0.75, 0.15, 0.85, 0.23]]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        path.write_bytes(content.encode())
    else:
        content.save(path)
    return path


def coco(folder, name="a.png", place="images/a.png", file="boxes.json", **changes):
    write(folder / place, Image.new("RGB", (200, 100)))
    labels = [{"image_id": 1, "category_id": n, "bbox": box} for n, box in enumerate(PIXELS)]
    labels[0] |= changes
    content = {
        "categories": [{"id": n, "name": name} for n, name in enumerate(NAMES)],
        "images": [{"id": 1, "file_name": name, "width": 200, "height": 100}],
        "annotations": labels,
    }
    return write(folder / file, json.dumps(content))


def yolo(folder, lines=LINES):
    write(folder / "images" / "train" / "a.1.png", Image.new("RGB", (200, 100)))
    write(folder / "images" / "val" / "b.PNG", Image.new("RGB", (200, 100)))
    write(folder / "labels" / "train" / "a.1.txt", lines)
    names = dict(enumerate(NAMES))
    return write(folder / "data.yaml", f"train: images/train\nval: images/val\nnames: {names}")


def roboflow(folder, source="../train/images"):
    write(folder / "train" / "images" / "a.png", Image.new("RGB", (200, 100)))
    polygon = "0 0.2 0.3 0.3 0.4 0.25 0.7\n\n" + LINES.split("\n", 1)[1]
    write(folder / "train" / "labels" / "a.txt", "\ufeff" + polygon.replace("\n", "\r\n"))
    return write(folder / "data.yaml", f"train: {source}\nnames: {NAMES}")


def roboflows_client(folder):
    return roboflow(folder, "set/train/images")


def cvat_coco(folder):
    return coco(folder, place="images/default/a.png", file="annotations/instances_default.json")


def cvat_yolo(folder):
    write(folder / "train.txt", "data/images/train/a.1.png\n")
    return write(yolo(folder), f"path: .\ntrain: train.txt\nnames: {NAMES}")


def label_studio_coco(folder):
    return coco(folder, name="../../label-studio/media/upload/3/a.png")


def label_studio_yolo(folder):
    return write(yolo(folder).with_name("classes.txt"), "\n".join(NAMES))


def yolo_pose(folder):
    path = yolo(folder, LINES.replace("\n", " 0.9 0.9 0 0\n"))
    return write(path, path.read_text() + "\nkpt_shape: [2, 2]")


EXPORTS = [roboflow, roboflows_client, cvat_coco, cvat_yolo, label_studio_coco, label_studio_yolo]


@pytest.mark.parametrize("make", [coco, yolo, yolo_pose, *EXPORTS])
def test_each_format_gives_the_same_boxes(tmp_path, make, caplog):
    picture = read_boxes([make(tmp_path / "set")])[0]
    assert picture.kinds.tolist() == [Kind.PLAYER, Kind.BALL, Kind.RIM]
    np.testing.assert_allclose(picture.boxes_xyxy, EXPECTED)
    assert picture.read().shape == (100, 200, 3)
    assert "coach" in caplog.text


def test_a_yolo_split_is_a_group_and_a_picture_without_labels_is_empty(tmp_path):
    [held_out], [kept] = select_groups(read_boxes([yolo(tmp_path)]), ["val"])
    assert (len(held_out.kinds), len(kept.kinds)) == (0, 3)


def test_a_phones_picture_is_upright(tmp_path):
    path, exif = yolo(tmp_path), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (200, 100)).save(tmp_path / "images" / "val" / "c.jpg", exif=exif)
    assert read_boxes([path])[-1].read().shape == (200, 100, 3)


def turned_photo(folder, orientation):
    """Its player's box is drawn, in white, on the stored pixels."""
    path, photo, exif = coco(folder), Image.new("RGB", (200, 100)), Image.Exif()
    photo.paste("white", (40, 30, 60, 70))
    exif[ExifTags.Base.Orientation] = orientation
    photo.save(folder / "images" / "a.png", "JPEG", exif=exif)
    return path


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_boxes_on_a_photos_stored_pixels_turn_with_it(tmp_path, orientation):
    [picture] = read_boxes([turned_photo(tmp_path, orientation)])
    rows, columns = np.nonzero(picture.read()[..., 0] > 128)
    white = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
    np.testing.assert_allclose(picture.boxes_xyxy[0] * [100, 200, 100, 200], white)


def test_a_photo_whose_size_does_not_tell_how_it_was_labelled_is_refused(tmp_path):
    with pytest.raises(CourtsideError, match="EXIF orientation"):
        read_boxes([turned_photo(tmp_path, 3)])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("7 0.5 0.5 0.1 0.1", "class 7"),
        ("0 50 50 10 10", "between 0 and 1"),
        ("0 0,5 0,5 0,1 0,1", "0,5"),
        ("0 0.5 0.5 0.1 0.1 0.9", "6 numbers"),
        ("0 0.5 0.5 0 0.1", "empty"),
    ],
)
def test_a_bad_yolo_line_is_named(tmp_path, line, cause):
    with pytest.raises(CourtsideError, match=rf"a\.1\.txt, line 5: .*{cause}"):
        read_boxes([yolo(tmp_path, LINES + line)])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"bbox": [1, 2, 3]}, "annotations.0., bbox"),
        ({"bbox": [1, 2, -3, 4]}, "greater than 0"),
        ({"bbox": [400, 2, 3, 4]}, "do not fit"),
        ({"iscrowd": 1}, "iscrowd"),
        ({"image_id": 2}, "image 2"),
        ({"category_id": 9}, "category 9"),
    ],
)
def test_a_bad_coco_box_is_named(tmp_path, change, cause):
    with pytest.raises(CourtsideError, match=rf"boxes\.json.*{cause}"):
        read_boxes([coco(tmp_path, **change)])


def test_a_missing_picture_stops_the_reading_and_not_the_training(tmp_path):
    path = coco(tmp_path)
    (tmp_path / "images" / "a.png").unlink()
    with pytest.raises(CourtsideError, match=r"a\.png"):
        read_boxes([path])
