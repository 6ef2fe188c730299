"""A private Dovecot on loopback, with one user, whose mail is a Maildir."""

import grp
import imaplib
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import trustme

from tests.support.waiting import eventually, free_port

USER, PASSWORD = "desk@example.org", 'lozinka-ž"9'
CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl = required
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
auth_failure_delay = 0
mail_fsync = never
mail_location = maildir:{folder}/mail
passdb {{
  driver = passwd-file
  args = {folder}/users
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = 0
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


def program():
    return shutil.which("dovecot", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


class Dovecot:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="wmspider-imap-"))
        self.port = free_port()
        self.url = f"imaps://{USER}@127.0.0.1:{self.port}"
        self.authority = self.folder / "authority.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
            self.folder / "server.pem"
        )
        # Dovecot serves no mail as root.
        self._owner = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
        names = {"user": self._owner.pw_name, "group": grp.getgrgid(self._owner.pw_gid).gr_name}
        (self.folder / "users").write_text(f"{USER}:{{PLAIN}}{PASSWORD}\n", encoding="utf-8")
        (self.folder / "config").write_text(CONFIG.format(folder=self.folder, port=self.port, **names))
        self.hand_over()
        command = [program(), "-F", "-c", self.folder / "config"]
        self._process = subprocess.Popen(command, user=self._owner.pw_uid, group=self._owner.pw_gid)
        eventually(self._listens)

    def hand_over(self):
        for path in (self.folder, *self.folder.rglob("*")):
            os.chown(path, self._owner.pw_uid, self._owner.pw_gid, follow_symlinks=False)

    def _listens(self):
        assert self._process.poll() is None, "Dovecot did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    @contextmanager
    def session(self):
        context = ssl.create_default_context(cafile=self.authority)
        with imaplib.IMAP4_SSL("127.0.0.1", self.port, ssl_context=context, timeout=60) as session:
            session.authenticate("PLAIN", lambda _: f"\0{USER}\0{PASSWORD}".encode())
            yield session

    def close(self):
        self._process.terminate()
        self._process.wait(60)
        shutil.rmtree(self.folder, ignore_errors=True)
