"""Exercises Huey on the server at 127.0.0.1:$PORT, and exits 0 if all of it works.
The worker loads this file too, for its tasks."""

import huey

from steps import PATIENCE, URL, check, mark, marks, wait_until, worker

app = huey.RedisHuey("driver", url=URL)


def add(a, b):
    return a + b


def flaky():
    if mark("flaky") < 2:
        raise ValueError("as planned")
    return "at last"


def locked():
    with app.lock_task("lock"):
        return app.is_locked("lock")


def main():
    print("version", huey.__version__, flush=True)
    early = add_task(1, 2)
    mark_task("revoked").revoke()
    check("tasks are queued", app.pending_count() == 2 and len(app.pending()) == 2)
    with worker("huey.bin.huey_consumer", "huey_driver.app"):
        check("a result is stored", early(blocking=True, timeout=PATIENCE) == 3)
        check("a task waits for its time", add_task.schedule((2, 2), delay=1)(blocking=True, timeout=PATIENCE) == 4)
        check("a lock is held", locked_task()(blocking=True, timeout=PATIENCE))
        chained = app.enqueue(add_task.s(1, 1).then(add_task, 2))
        check("a pipeline passes results on", chained(blocking=True, timeout=PATIENCE) == [2, 4])
        flaky_task()
        add_task.schedule((1, 1), delay=3600)
        wait_until("a task is retried", lambda: marks("flaky") == 2)
        wait_until("a task is held for later", lambda: len(app.scheduled()) == 1)
    check("a revoked task has not run", marks("revoked") == 0)
    app.flush()
    check("all is removed", app.result_count() == 0 and app.scheduled_count() == 0)


add_task = app.task()(add)
mark_task = app.task()(mark)
flaky_task = app.task(retries=1)(flaky)
locked_task = app.task()(locked)

if __name__ == "__main__":
    # A task is named by its module, which must be the same here and in the worker.
    import huey_driver

    huey_driver.main()
