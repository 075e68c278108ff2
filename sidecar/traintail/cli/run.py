"""`traintail run` starts the daemon that follows logs."""

import logging

from traintail.cli.options import RuleOptions
from traintail.daemon.cluster import ClusterOptions, in_cluster
from traintail.daemon.daemon import Daemon
from traintail.daemon.kernel import KernelOptions, follow_kernel_log
from traintail.daemon.messages import messaging
from traintail.daemon.receiving import ReceiveOptions, receive_logs
from traintail.daemon.slurm import SlurmOptions, asking_slurm
from traintail.notify.options import RouteOptions
from traintail.store.state_folder import open_state

logger = logging.getLogger(__name__)


class Options(ReceiveOptions, RuleOptions, ClusterOptions, SlurmOptions, KernelOptions, RouteOptions):
    """Follows logs, and serves their metrics, an API and a page. SIGHUP loads the rules again."""


def main(options: Options) -> int:
    with open_state(options.state_folder()) as database:
        daemon = Daemon(options, options.rules, database)
        follow_kernel_log(daemon, options)
        receive_logs(daemon, options)
        if options.hub and options.route_specs():  # One file or environment may serve the hub too.
            logger.info("direct messages are left to the hub, so give it --notify or the routes")
            options = options.model_copy(update={"notify": [], "routes": []})
        with (
            messaging(options, database) as begin_messages,
            in_cluster(daemon, options),
            asking_slurm(daemon, options),
        ):
            daemon.when_ready.append(begin_messages)
            daemon.run()
    return 0
