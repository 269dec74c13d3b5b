"""An executor whose processes cannot outlive their parent.

`ProcessPoolExecutor` will not do: it runs the user's main script again in each child, cannot end a
busy one, and leaves them all behind if the parent is killed. Here each thread of a thread pool
hands its calls to a Python process of its own, which exits when its input closes.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any


class Processes(ThreadPoolExecutor):
    def __init__(self, count: int) -> None:
        super().__init__(count, thread_name_prefix="hybrid-process")
        self._own = threading.local()
        self._children: list[subprocess.Popen[bytes]] = []
        self._closed = False
        self._guard = threading.Lock()

    def submit[T](self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return super().submit(self._delegate, partial(function, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """End the processes at once, whatever they are doing."""
        with self._guard:
            self._closed = True
        for child in self._children:
            child.kill()
        super().shutdown(cancel_futures=cancel_futures)
        for child in self._children:
            with suppress(BrokenPipeError), child:  # closes its pipes, and reaps it
                pass

    def _delegate(self, call: Callable[[], Any]) -> Any:
        child = self._child()
        assert child.stdin and child.stdout
        request = pickle.dumps(call, pickle.HIGHEST_PROTOCOL)
        try:
            pickle.dump(request, child.stdin, pickle.HIGHEST_PROTOCOL)
            child.stdin.flush()
            result, error = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise BrokenExecutor from None
        if error:
            raise error
        return result

    def _child(self) -> subprocess.Popen[bytes]:
        with self._guard:
            if self._closed:
                raise BrokenExecutor
            if not hasattr(self._own, "child"):
                self._own.child = _start_child()
                self._children.append(self._own.child)
        return self._own.child  # type: ignore[no-any-return]


def _start_child() -> subprocess.Popen[bytes]:
    python = sys.executable
    if not Path(python).name.startswith("python"):  # swipl is the host
        python = os.path.join(sys.prefix, "bin", "python")
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    return subprocess.Popen(
        [python, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={"OMP_NUM_THREADS": "1", **os.environ, "PYTHONPATH": path},
        start_new_session=True,  # Ctrl-C is for the parent to handle
    )


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a stray print cannot spoil a reply
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            reply = pickle.dumps((pickle.loads(requests.get())(), None), pickle.HIGHEST_PROTOCOL)
        except Exception as error:
            reply = pickle.dumps((None, error))
        try:
            replies.write(reply)
            replies.flush()
        except BrokenPipeError:
            os._exit(0)


if __name__ == "__main__":
    _serve()
