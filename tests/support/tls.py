"""Certificates for servers on loopback."""

import subprocess

from tests.support.servers import require


def self_signed(folder, name):
    """The paths of a certificate and its key. `name` is like `DNS:localhost` or `IP:127.0.0.1`."""
    certificate, key = folder / "fullchain.pem", folder / "privkey.pem"
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = ["-addext", f"subjectAltName={name}", "-out", certificate, "-keyout", key]
    subprocess.run([require("openssl"), *make.split(), *files], check=True, capture_output=True)
    return certificate, key
