"""The demo's SMTP server. It files each message as `.eml`, and its HTML part for a browser."""

from __future__ import annotations

import email
import email.policy
import socket
from pathlib import Path

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, Envelope, Session


class Postbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.subjects: list[str] = []
        folder.mkdir(exist_ok=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"smtp://127.0.0.1:{port}"
        self._controller = Controller(self, "127.0.0.1", port, server_hostname="localhost", ready_timeout=30)
        self._controller.start()

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        raw = envelope.original_content or b""
        message = email.message_from_bytes(raw, policy=email.policy.default)
        self.subjects.append(str(message["Subject"]))
        file = self.folder / f"{len(self.subjects):03}.eml"
        file.write_bytes(raw)
        if html := message.get_body(("html",)):
            file.with_suffix(".html").write_text(html.get_content(), encoding="utf-8-sig")
        return "250 OK"

    def close(self) -> None:
        self._controller.stop()
