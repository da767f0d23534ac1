"""A real Slurm of one node on the loopback interface, with all its files in a temporary folder."""

import contextlib
import getpass
import ipaddress
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from holding import wait_until

CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
# A requeued job waits for as long as a credential lives.
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
KillWait=5
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0,bf_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=node Default=YES
"""


def find_program(name):
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    return found or pytest.skip(f"Slurm is not installed: there is no {name}")


def loopback_host():
    """The daemons listen at the address of this machine's name."""
    name = socket.gethostname()
    with contextlib.suppress(OSError):
        addresses = socket.gethostbyname_ex(name)[2]
        if all(ipaddress.ip_address(address).is_loopback for address in addresses):
            return name.split(".")[0], addresses[0]
    return pytest.skip(f"Slurm would not keep to loopback, since the name {name} does not resolve to it")


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]


class LocalSlurm:
    def __init__(self, folder):
        self.folder = folder
        # Nothing of a cluster that the tests may be running in must reach these commands.
        outside = ("SLURM", "SBATCH_", "SQUEUE_", "SCANCEL_", "SCONTROL_", "SINFO_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(outside)}
        self.env["SLURM_CONF"] = str(folder / "slurm.conf")

    def call(self, *words, check=True):
        options = {"capture_output": True, "text": True, "timeout": 60}
        return subprocess.run(list(map(str, words)), env=self.env, check=check, **options)

    def jobs(self):
        """Those that have not ended."""
        return self.call("squeue", "--noheader", "--array", "--format=%i").stdout.split()

    def cancel_all(self):
        self.call("scancel", "--partition=main", "--signal=KILL", "--full", check=False)
        self.call("scancel", "--partition=main", check=False)
        wait_until(lambda: not self.jobs(), seconds=30)

    @contextlib.contextmanager
    def daemon(self, name, *options, is_ready):
        log = self.folder / f"{name}.out"
        with log.open("w") as output:
            words = [find_program(name), *options]
            process = subprocess.Popen(words, env=self.env, cwd=self.folder, stdout=output, stderr=output)
        try:
            deadline = time.monotonic() + 30
            while not is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    pytest.skip(f"{name} does not start here: {log.read_text()[-500:]}")
                time.sleep(0.05)
            yield
        finally:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()
            process.wait()


@contextlib.contextmanager
def local_slurm():
    """Skips the test, with the reason, where Slurm is missing or does not start."""
    for name in ("munged", "slurmctld", "slurmd", "sbatch"):
        find_program(name)
    host, address = loopback_host()
    with contextlib.ExitStack() as stack:
        # Not pytest's folder: a socket's path must be short, and munge wants it open to all.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        folder.chmod(0o755)
        slurm = LocalSlurm(folder)
        (folder / "munge.key").touch(mode=0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "state").mkdir()
        (folder / "spool").mkdir()
        # No control group is used. Unlike that for v2, this plugin then leaves the machine's groups alone.
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        controller_port, node_port = free_ports()
        config = CONFIG.format(
            host=host,
            user=getpass.getuser(),
            folder=folder,
            controller_port=controller_port,
            node_port=node_port,
        )
        (folder / "slurm.conf").write_text(config.replace("127.0.0.1", address))

        def controller_listens():
            with socket.socket() as probe:
                return probe.connect_ex((address, controller_port)) == 0

        def node_is_idle():
            return slurm.call("sinfo", "--noheader", "--format=%t", check=False).stdout.strip() == "idle"

        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "log", "seed")]
        munge = folder / "munge.socket"
        stack.enter_context(
            slurm.daemon("munged", "--foreground", f"--socket={munge}", *files, is_ready=munge.exists)
        )
        stack.enter_context(slurm.daemon("slurmctld", "-D", is_ready=controller_listens))
        stack.enter_context(slurm.daemon("slurmd", "-D", "-N", "node", is_ready=node_is_idle))
        stack.callback(slurm.cancel_all)
        yield slurm
