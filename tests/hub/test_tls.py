import subprocess
import time

from tests.hub.parts import flush, running_hub
from tests.support.needs import program
from tests.support.readings import NOISE, reading
from traintail.hub.uploader import Uploader
from traintail.model import Batch


def issue_certificates(folder):
    """Make a new CA, and a certificate of its for the hub."""

    def certificate(name, *more):
        new = [program("openssl"), "req", "-x509", "-nodes", "-newkey", "ec"]
        files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.crt"]
        curve = ["-pkeyopt", "ec_paramgen_curve:P-256"]
        subprocess.run([*new, *curve, *files, *more], cwd=folder, check=True, capture_output=True)

    folder.mkdir()
    certificate("ca", "-addext", "keyUsage=critical,keyCertSign")
    certificate("hub", "-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1",
                "-addext", "basicConstraints=CA:FALSE")  # fmt: skip


def mount(secret, version):
    """Swap a link, as the kubelet does when a Secret changes."""
    secret.with_suffix(".new").symlink_to(version)
    secret.with_suffix(".new").rename(secret)


def test_tls_needs_the_ca_and_both_sides_take_up_renewed_files(tmp_path, outbox, connect, capfd):
    def delivers(client):
        outbox.commit(Batch([reading("a", time.time(), NOISE)]), 0)
        return flush(Uploader(outbox, client, "r"), outbox, most=2)

    def trusting(name):
        return connect(hub.url, hub_ca=str(tmp_path / name / "ca.crt"))

    for name in ("old", "new"):
        issue_certificates(tmp_path / name)
    mount(served := tmp_path / "served", "old")
    mount(trusted := tmp_path / "trusted", "old")
    with running_hub(tmp_path, "--tls-cert", served / "hub.crt", "--tls-key", served / "hub.key") as hub:
        assert not delivers(connect(hub.url))
        assert "--hub-ca" in capfd.readouterr().err
        assert delivers(trusting("old"))
        reader = trusting("trusted")

        mount(served, "new")
        assert [delivers(each) for each in (trusting("old"), trusting("new"), reader)] == [False, True, False]
        mount(trusted, "new")
        assert delivers(reader)

        # A renewal that has written the certificate and not yet the key must not stop the hub.
        (served / "hub.crt").write_bytes((tmp_path / "old/hub.crt").read_bytes())
        assert delivers(trusting("new"))
        assert hub.said().count("going on with what was loaded before") == 1
        (served / "hub.key").write_bytes((tmp_path / "old/hub.key").read_bytes())
        assert delivers(trusting("old"))
