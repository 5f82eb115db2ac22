"""A pytest plugin. With the quick files last, the processes of a parallel run end together."""

SLOW_FOLDERS = ("workflow", "research", "stages", "tests", "captioning", "narration", "perception")


def pytest_collection_modifyitems(items):
    ranks = {folder: rank for rank, folder in enumerate(SLOW_FOLDERS)}
    items.sort(key=lambda item: ranks.get(item.path.parent.name, len(ranks)))
