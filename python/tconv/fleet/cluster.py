"""The user's cluster, or one on this machine."""
from __future__ import annotations

import contextlib
import logging
import os
import tempfile
from collections.abc import Iterator

import dask
from distributed import Client, LocalCluster

from ..errors import Error

LOOPBACK = "127.0.0.1"
LOCAL_SETTINGS: dict[str, object] = {
    # Dask blames a worker's death on every task that was waiting there too.
    "distributed.scheduler.allowed-failures": 10,
    "distributed.worker.profile.enabled": False,
}


def _silence_logs() -> None:
    """Dask logs timeouts and lost workers that it recovers from. What it cannot recover from, it raises."""
    for name in "distributed", "asyncio", "tornado":
        logging.getLogger(name).setLevel(logging.CRITICAL)


@contextlib.contextmanager
def local_cluster(workers: int) -> Iterator[Client]:
    """It listens on loopback only. Its workers have no memory limit, as tconv has none."""
    _silence_logs()
    with (tempfile.TemporaryDirectory(prefix="tconv-fleet-") as scratch,
          dask.config.set({**LOCAL_SETTINGS, "temporary-directory": scratch}),
          LocalCluster(n_workers=workers, threads_per_worker=1, host=LOOPBACK, dashboard_address=None,
                       scheduler_kwargs={"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"},
                       memory_limit=0, silence_logs=logging.CRITICAL, env={"TMPDIR": scratch}) as cluster,
          Client(cluster, set_as_default=False) as client):
        yield client


@contextlib.contextmanager
def users_cluster(scheduler: str) -> Iterator[Client]:
    """By its scheduler's address, or by the file that that has written."""
    _silence_logs()
    try:
        client = Client(set_as_default=False,
                        **{"scheduler_file" if os.path.isfile(scheduler) else "address": scheduler})
    except (OSError, ValueError) as error:
        raise Error(f"{scheduler}: cannot reach a Dask scheduler there: {error}") from error
    with client:
        yield client
