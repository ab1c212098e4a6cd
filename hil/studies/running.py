"""Running a study."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from hil.folders import new_run_folder
from hil.interruption import Interruption
from hil.loading import Overrides
from hil.methods import MethodChoice
from hil.results import EXIT_FAILED, EXIT_SIGNAL_BASE
from hil.studies.design import Strand, Study
from hil.studies.job import Job, Row, calibration_of, job_of
from hil.studies.journal import REPORT, TABLE, Journal
from hil.studies.loading import core_count, load_study
from hil.studies.pools import ClusterPool, LocalPool, Pool
from hil.suites import find_study
from instruments.errors import InputError, RecorderError
from instruments.files.document import Document
from scenarios.metrics import spoken_duration
from scenarios.procedure import Progress
from scenarios.scoring import Table

GLANCE_S = 0.5
MAX_WORKERS = 1024

Task = Generator[Job, Row]


@dataclass(frozen=True)
class StudyResult:
    answer: str
    table: Path
    report: Path
    runs: int
    """That have ended, with those of an earlier attempt."""
    unanswered: int
    """Runs that crashed, were refused or lost their worker."""
    headlines: list[Table]
    signal_number: int | None = None

    @property
    def exit_status(self) -> int:
        """A check that fails is an answer, and no failure of the study."""
        return EXIT_SIGNAL_BASE + self.signal_number if self.signal_number else EXIT_FAILED * bool(self.unanswered)


def study(
    target: str | Path,
    *,
    method: MethodChoice | None = None,
    overrides: Overrides = (),
    replicates: int | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda activity, fraction: None,
    notify: Callable[[str], None] = lambda text: None,
) -> StudyResult:
    """Run a built-in study or a file, or resume it if `out` holds part of it. Bad input raises InputError first."""
    from hil.studies.page import write_outputs

    if workers is not None and (scheduler or not 1 <= workers <= MAX_WORKERS):
        raise InputError(f"--workers {workers}: it is from 1 to {MAX_WORKERS}, and does not go with --scheduler")
    document, cores = Document(find_study(target)), workers or core_count()
    for key, value in (("replicates", replicates), ("seed", seed)):
        if value is not None:
            document.override(key, str(value))
    loaded, interruption = load_study(document, method, overrides, cores), Interruption()
    loaded.levels_at(0)  # a missing extra is found here

    def lost(what: str) -> None:
        notify(what)
        journal.add_loss(what)

    with closing(ClusterPool(scheduler, lost) if scheduler else LocalPool(cores, lost)) as pool:
        journal = Journal(new_run_folder(None, [], []) if out is None else Path(out), loaded)
        with interruption.caught(), journal.opened():
            time = f", about {spoken_duration(loaded.most_runs * loaded.run_s / cores)}" * (not scheduler)
            notify(f"{loaded.file.name}: up to {loaded.most_runs} runs{time}. To resume it: --out {journal.folder}")
            try:
                _Runner(loaded, journal, pool, interruption, progress).run()
            except RecorderError:
                with suppress(RecorderError):
                    write_outputs(loaded, journal, is_whole=False)
                raise
            pool.close()
            progress("writing the report", 1)
            summary = write_outputs(loaded, journal, is_whole=not interruption.signal_number)
    paths = (journal.folder / TABLE, journal.folder / REPORT)
    return StudyResult(
        summary.answer, *paths, summary.runs, summary.unanswered, summary.headlines, interruption.signal_number
    )


class _Runner:
    def __init__(
        self, study: Study, journal: Journal, pool: Pool, interruption: Interruption, progress: Progress
    ) -> None:
        self._study, self._journal, self._pool = study, journal, pool
        self._interruption, self._progress = interruption, progress
        self._replicates = range(study.file.replicates)
        self._failed_calibrations: dict[str, str] = {}
        self._ended = 0

    def run(self) -> None:
        options = [each.levels if each.picks_the_model else each.levels[:1] for each in self._study.factors]
        jobs = (calibration_of(self._study, levels, n) for n in self._replicates for levels in product(*options))
        self._drive("calibrating", (self._calibrate(job) for job in jobs if not job.is_retrained))
        self._drive("running", (self._follow(each, n) for n in self._replicates for each in self._study.strands()))

    def _calibrate(self, job: Job) -> Task:
        if self._journal.models(job) is None:
            if (row := (yield replace(job, returns_models=True))).is_answer:
                self._journal.add_models(job, row.models)
            else:
                self._failed_calibrations[job.command({})] = row.reason

    def _follow(self, strand: Strand, replicate: int) -> Task:
        has_passed = None
        with suppress(StopIteration):
            while True:
                point = strand.send(has_passed)
                if not ((row := self._journal.row((point, replicate))) and row.is_answer):
                    job = self._job(point, replicate)
                    row = job if isinstance(job, Row) else (yield job)
                    self._journal.add((point, replicate), row)
                self._ended, has_passed = self._ended + 1, row.has_passed

    def _job(self, point: int, replicate: int) -> Job | Row:
        levels = self._study.levels_at(point)
        if (job := job_of(self._study, levels, replicate)).is_retrained:
            return job
        if (models := self._journal.models(calibration := calibration_of(self._study, levels, replicate))) is None:
            reason = self._failed_calibrations.get(calibration.command({}), "its model has gone")
            return Row("error", f"its calibration failed: {reason}")
        return replace(job, models={key: path.read_bytes() for key, path in models.items()})

    def _drive(self, activity: str, tasks: Iterator[Task]) -> None:
        """Only as many are begun as the pool can take, so that memory does not grow with the study."""
        running: dict[Future[Row], Task] = {}

        def advance(task: Task, row: Row | None) -> None:
            with suppress(StopIteration):
                running[self._pool.submit(next(task) if row is None else task.send(row))] = task

        while not self._interruption.signal_number:
            size = self._pool.size()
            while len(running) < size and (task := next(tasks, None)):
                advance(task, None)
            if not running:
                return
            self._progress(f"{self._study.file.name}: {activity}", self._ended / self._study.most_runs)
            for done in wait(running, GLANCE_S, FIRST_COMPLETED).done:
                advance(running.pop(done), self._pool.row_of(done))
