"""client.py COMMAND...  hands a stage's command to the workflow's workers, and ends as it ends.

It runs once for every job, so it imports next to nothing. Outside a workflow it runs the command.
"""

import json
import os
import sys
from multiprocessing.connection import Client

ADDRESS = "COURTSIDE_WORKERS"


def main(command: list[str]) -> int | str:
    environment = dict(os.environ)
    if not (advertised := environment.pop(ADDRESS, None)):
        import subprocess

        return subprocess.call(command)
    address, key = json.loads(advertised)
    with Client(address, authkey=key.encode()) as pool:
        pool.send_bytes(json.dumps([command, environment]).encode())
        return json.loads(pool.recv_bytes())


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (KeyboardInterrupt, EOFError, ConnectionError):
        sys.exit("The workflow was stopped.")
