import h5py
import numpy as np
import pytest
from disks import full_disk
from hypothesis import given
from hypothesis import strategies as st

from courtside.cache.records import Poses, Regions
from courtside.cache.store import Cache, Header, write_cache
from courtside.cache.timeline import hold, runs
from courtside.errors import CourtsideError

HEADER = Header("1-ab", 1280, 720, 2.0, 10.0, settings={"version": 1, "settings": {"margin": 1.3}})


def write(path, joints):
    with write_cache(path, HEADER, np.arange(len(joints)) / 10) as cache:
        cache.stream(map(Poses, joints))


@pytest.mark.parametrize("samples", [1, 63, 64, 65, 129])
def test_streamed_samples_come_back_whole_and_in_chunks(tmp_path, samples):
    joints = np.random.default_rng(0).integers(2**16, size=(samples, 2, 17, 3)) / 2**16
    write(tmp_path / "poses.h5", joints)
    cache = Cache(tmp_path / "poses.h5")
    assert (cache.header.settings, cache.header.width) == (HEADER.settings, 1280)
    np.testing.assert_array_equal(cache.read(Poses).joints, joints)
    np.testing.assert_array_equal([sample.joints for sample in cache.samples(Poses)], joints)


def test_rounding_keeps_a_value_within_its_stated_bits(tmp_path):
    values = np.random.default_rng(0).lognormal(0, 2, (5, 55, 8)).clip(0.001, 6e4)
    with write_cache(tmp_path / "a.h5", HEADER, np.arange(5)) as cache:
        cache.extend(Regions(values, *np.zeros((2, 5, 10))))
    error = np.abs(Cache(tmp_path / "a.h5").read(Regions).regions / values - 1)
    assert 2**-7 < error.max() < 2**-6 + 2**-10


def test_plain_h5py_finds_times_axes_and_units(tmp_path):
    write(tmp_path / "poses.h5", np.zeros((3, 2, 17, 3)))
    with h5py.File(tmp_path / "poses.h5") as file:
        assert (file.attrs["format_version"], file.attrs["height"]) == (1, 720)
        assert file["time"][:].tolist() == [0, 0.1, 0.2]
        assert file["time"].attrs["units"] == "s"
        assert file["joints"].attrs["axes"] == "time slot joint xyp"


@pytest.mark.parametrize("moment", [0, 64, 100, 192])
def test_a_disk_that_is_full_for_a_moment_fails_the_write_and_keeps_the_old_cache(tmp_path, moment):
    write(path := tmp_path / "poses.h5", np.ones((3, 2, 17, 3)))
    joints = np.random.default_rng(0).integers(2**16, size=(300, 16, 17, 3)) / 2**16

    with (
        pytest.raises(CourtsideError, match=r"poses\.h5 could not be written: .*too large"),
        write_cache(path, HEADER, np.arange(300)) as cache,
    ):
        cache.stream(map(Poses, joints[:moment]))
        with full_disk():
            cache.stream(map(Poses, joints[moment : moment + 64]))
        cache.stream(map(Poses, joints[moment + 64 :]))
    assert list(tmp_path.iterdir()) == [path]
    assert Cache(path).read(Poses).joints.all()
    write(path, joints)
    np.testing.assert_array_equal(Cache(path).read(Poses).joints, joints)


@pytest.mark.parametrize("share", [0, 0.01, 0.3, 0.9, 0.9999])
def test_a_write_that_fails_at_any_byte_leaves_nothing(tmp_path, share):
    joints = np.random.default_rng(0).random((100, 2, 17, 3))
    write(path := tmp_path / "poses.h5", joints)
    size = path.stat().st_size
    path.unlink()
    with pytest.raises(CourtsideError, match=r"poses\.h5"), full_disk(int(share * size)):
        write(path, joints)
    assert not list(tmp_path.iterdir())


def test_a_cache_opens_while_the_user_has_it_open(tmp_path):
    write(path := tmp_path / "poses.h5", np.ones((3, 2, 17, 3)))
    with h5py.File(path):
        assert Cache(path).read(Poses).joints.all()


def test_a_cache_is_read_where_no_lock_can_be_had(tmp_path):
    fcntl = pytest.importorskip("fcntl")
    write(path := tmp_path / "poses.h5", np.ones((3, 2, 17, 3)))
    with path.open("rb") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with pytest.raises(OSError, match="lock"):
            h5py.File(path, locking=True)
        assert Cache(path).read(Poses).joints.all()


def test_too_few_rows_and_nan_are_never_stored(tmp_path):
    with (
        pytest.raises(ValueError, match="2 rows for 3 times"),
        write_cache(tmp_path / "poses.h5", HEADER, np.arange(3)) as cache,
    ):
        cache.extend(Poses(np.zeros((2, 2, 17, 3))))
    with pytest.raises(CourtsideError, match="NaN"):
        write(tmp_path / "poses.h5", np.full((2, 2, 17, 3), np.nan))
    assert not list(tmp_path.iterdir())


def test_a_newer_format_and_a_damaged_file_are_named(tmp_path):
    write(path := tmp_path / "poses.h5", np.zeros((3, 2, 17, 3)))
    with h5py.File(path, "a") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(CourtsideError, match=r"poses\.h5 has format 99"):
        Cache(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(CourtsideError, match=r"poses\.h5 is missing, damaged"):
        Cache(path)


@given(st.lists(st.integers(0, 2), max_size=20))
def test_runs_tile_the_labels_and_break_at_every_change(labels):
    parts = [labels[run] for run in runs(np.array(labels))]
    assert [label for part in parts for label in part] == labels
    assert all(len(set(part)) == 1 for part in parts)
    assert all(parts[n][0] != parts[n + 1][0] for n in range(len(parts) - 1))


def test_hold_points_at_the_latest_known_sample():
    assert hold(np.array([0, 0, 1, 0, 1, 0], bool)).tolist() == [2, 2, 2, 2, 4, 4]
