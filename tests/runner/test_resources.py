from courtside.runner.resources import memory_mb, minutes
from courtside.settings.loading import load_settings
from courtside.video.length import Length

LIGHT, FULL = load_settings({}), load_settings({"stack": "full"})
GAME = Length(7200, 1)


def test_a_request_grows_with_each_attempt():
    for attempt in (2, 3):
        assert memory_mb("pose", LIGHT, GAME, attempt) == attempt * memory_mb(
            "pose", LIGHT, GAME, 1
        )
        assert minutes("pose", LIGHT, GAME, 2, attempt) == attempt * minutes(
            "pose", LIGHT, GAME, 2, 1
        )


def test_time_follows_the_video_the_backend_and_the_threads():
    usual = minutes("flow", LIGHT, GAME, 2, 1)
    assert (
        minutes("flow", LIGHT, Length(3, 1), 2, 1) == 1 < minutes("flow", LIGHT, GAME, 8, 1) < usual
    )
    assert minutes("flow", LIGHT, Length(7200, 9), 2, 1) > 2 * usual
    assert minutes("flow", FULL, GAME, 2, 1) > 20 * usual


def test_a_job_asks_for_the_stages_that_share_its_decoding_too():
    assert memory_mb("numbers", LIGHT, GAME, 1) >= memory_mb("hoop", LIGHT, GAME, 1)
    assert minutes("numbers", LIGHT, GAME, 2, 1) > minutes("hoop", LIGHT, GAME, 2, 1)
