"""The readings of a large cluster: live jobs, failures, and the jobs that come and go in a day."""

import random

from msgspec import structs

from tests.support.readings import ECC, NOISE, SHAPE, reading, tally, unknown_error
from traintail.model import Batch, ClassInfo, Mark, Origin, Progress
from traintail.store.cluster_series import ClusterSeries

NOTICES = [
    NOISE,
    *(ClassInfo(f"notice_{n}", "A notice", "platform", "notice", "code", by_rule=True) for n in range(9)),
]


def of_job(name, time, *kinds, namespace="team", run="", step=1, **options):
    """Return a reading with progress. Errors among `kinds` end the job."""
    made = reading(name, time, *kinds, progress=Progress(time, step, 10**6, loss=2.5), **options)
    job_id = f"{namespace}/{name}/{run}"
    origin = Origin(job_id, name, namespace, made.origin.attempt, node=made.origin.node)
    return structs.replace(made, source=job_id, origin=origin)


def finished(last):
    return structs.replace(
        last, findings=structs.replace(last.findings, timeline=[Mark("finished", last.time, 10)])
    )


def live_jobs(count, time, run=""):
    """Half are one array, and the others are sweeps in 20 namespaces."""
    chance = random.Random(run)
    array = [("big", f"777{run}_{n}") for n in range(count // 2)]
    sweeps = [(f"team-{n % 20}", f"{'abcde'[n // 20 % 5]}-{run}-{n}") for n in range(count - count // 2)]
    return [
        of_job(name, time, *chance.sample(NOTICES, 2), namespace=namespace)
        for namespace, name in array + sweeps
    ]


def failures(count, time, run=""):
    """These jobs begin and die at once. Every other one dies of an error that was never seen."""
    return [
        of_job(
            f"victim-{run}-{n}",
            time,
            unknown_error(f"{run}v{n}") if n % 2 else SHAPE,
            namespace=f"team-{n % 20}",
        )
        for n in range(count)
    ]


def days_turnover(count, time, day):
    """One in ten of these jobs fails, some of new errors. Half have names that are always in use."""
    chance = random.Random(day)
    for n in range(count):
        name = chance.choice(["train", "sbatch", "wrap"]) if n % 2 else f"run-{day}-{n}"
        place = {"namespace": f"team-{n % 20}", "run": f"{day}-{n}", "node": f"gpu-{chance.randrange(500)}"}
        if chance.random() < 0.1:
            cause = chance.choice([SHAPE, SHAPE, ECC, unknown_error(f"{day}t{n % 20}")])
            yield of_job(name, time, NOISE, cause, **place)
        else:
            yield finished(of_job(name, time, *chance.sample(NOTICES, 2), **place))


def crowd(ledger, time):
    """Fill a whole scrape: 2,000 live jobs that print 70 kinds of warning, 100 that have failed, and Xids."""
    chance = random.Random(1)
    kinds = [
        ClassInfo(
            f"warning_{n}",
            f"Warning {n}",
            "platform",
            "warning",
            "code",
            advice="Mend it. " * 20,
            by_rule=True,
        )
        for n in range(70)
    ]
    live = [
        of_job(f"run-{n}", time, *chance.sample(kinds, 2), namespace=f"team-{n % 20}") for n in range(2000)
    ]
    causes = [SHAPE, SHAPE, ECC, *(unknown_error(f"e{n}") for n in range(9))]
    failed = [
        of_job(
            f"victim-{n}",
            time - 100 + n,
            chance.choice(causes),
            namespace=f"team-{n % 20}",
            node=f"gpu-{n % 90}",
        )
        for n in range(100)
    ]
    ledger.commit(Batch(live + failed), time)
    ledger.tick(time + 60)
    with ledger.database.transaction() as db:
        db.execute("UPDATE incidents SET gpu_hours_lost = 1.5")
        for n in range(480):
            ClusterSeries(db, ledger.limits, time).add_node_events(f"gpu-{n}", "48", tally(ECC, time))
