"""Workers on a Dask cluster."""

import pickle
import threading
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from uuid import uuid4

import cloudpickle
from distributed import Client, Future, KilledWorker, WorkerPlugin, get_worker

from radstats.errors import RadstatsError
from radstats.numerics.fingerprint import own_source
from radstats.numerics.pools import Worker
from radstats.numerics.tasks import Done, Job

# Warning filters, BLAS limits and some learners' generators belong to a whole process, so
# chunks that shared one could change each other's results.
_one_at_a_time = threading.Lock()


class _Delivery(WorkerPlugin):
    """Unlike scattered data, a plugin outlives the workers, and reaches those that join later."""

    def __init__(self, packed: bytes) -> None:
        self.packed, self.source = packed, own_source()

    @cached_property
    def job(self) -> Job:
        if self.source != own_source():
            raise RadstatsError(
                "A worker has another version of radstats, which could give other numbers. "
                "Install the same one everywhere, and restart the workers."
            )
        return pickle.loads(self.packed)


class Cluster:
    """The scheduler reruns the chunks of a worker that dies."""

    def __init__(self, job: Job, client: Client, n_jobs: int | None) -> None:
        self._client, self._name = client, f"radstats-{uuid4().hex}"
        self._most = None if n_jobs == -1 else n_jobs
        self._running: dict[str, Future] = {}
        self._lock, self._closed = threading.Lock(), False
        client.register_plugin(_Delivery(job.packed()), name=self._name)

    def size(self) -> int:
        # A second chunk each hides the network. With no worker yet, chunks wait in the queue.
        return self._most or 2 * max(len(self._client.nthreads()), 1)

    def worker(self) -> Worker:
        return self._run

    def close(self, *, abandon: bool) -> None:
        with self._lock:
            self._closed = True
            self._client.cancel(list(self._running.values()))
        self._client.unregister_worker_plugin(self._name)

    def _run(self, tasks: Sequence[Any]) -> Done:
        key = f"radstats-{uuid4().hex}"
        with self._lock:
            if self._closed or not tasks:
                return Done([], Counter())
            # As bytes, since Dask would search the tasks for keys and calls of its own.
            chunk = cloudpickle.dumps(tasks)
            self._running[key] = self._client.submit(_run_chunk, self._name, chunk, key=key)
        try:
            return self._running[key].result()
        except KilledWorker as error:
            raise RadstatsError(
                "The same resamples were running on several workers when they died, most often "
                "for lack of memory or time. With checkpoint=, the finished ones are kept."
            ) from error
        finally:
            with self._lock:
                del self._running[key]


def _run_chunk(name: str, chunk: bytes) -> Done:
    with _one_at_a_time:
        delivery: Any = get_worker().plugins[name]
        return delivery.job.in_worker(pickle.loads(chunk))
