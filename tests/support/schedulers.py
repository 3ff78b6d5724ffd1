"""A scheduler that only takes notes. Every test has it in place of the system's."""

from deskhand.desktop.timers.scheduler import Scheduler, SchedulerError, Waking, write


class NotingScheduler(Scheduler):
    suffix = ".job"

    def __init__(self, folder):
        self.folder, self.waking, self.refusal = folder, Waking.YES, ""
        self.jobs, self.times_set = {}, 0

    def check(self):
        if self.refusal:
            raise SchedulerError(self.refusal)
        return self.waking

    def set(self, job):
        self.check()
        write(self.file(job.name), b"")
        self.jobs[job.name] = job
        self.times_set += 1
        return self.waking

    def remove(self, name):
        self.file(name).unlink()
        del self.jobs[name]

    def starts(self):
        return [f"{job.start:%a %H:%M:%S}" for job in self.jobs.values()]
