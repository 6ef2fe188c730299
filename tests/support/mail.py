"""A real SMTP server on loopback."""

import asyncio
import email
import email.policy

from aiosmtpd.controller import Controller

from tests.support.waiting import free_port


class MailServer:
    """`refuse` maps a recipient, or "*", to the SMTP reply it gets. Options go to aiosmtpd.

    The connection is dropped on a mail that holds the bytes `hang_up_on`. `refuse_sender` is the reply to
    MAIL FROM, and `before_accepting` is called after the final dot. `sessions` holds each mail's greeting
    name and MAIL options.
    """

    def __init__(self, **options):
        self.messages, self.recipients, self.refuse = [], [], {}
        self.hang_up_on = self.refuse_sender = self.before_accepting = None
        self.sessions = []
        self.port = free_port()
        self.url = f"smtp://127.0.0.1:{self.port}"
        self._controller = Controller(
            self,
            hostname="127.0.0.1",
            port=self.port,
            server_hostname="localhost",
            ready_timeout=60,
            **options,
        )
        self._controller.start()

    async def handle_MAIL(self, server, session, envelope, address, options):
        if not self.refuse_sender:
            envelope.mail_from = address
            envelope.mail_options.extend(options)
        return self.refuse_sender or "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if refusal := self.refuse.get(address) or self.refuse.get("*"):
            return refusal
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.hang_up_on and self.hang_up_on in envelope.content:
            server.transport.abort()
            return "421 closed"
        self.recipients.append(envelope.rcpt_tos)
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        self.sessions.append((session.host_name, envelope.mail_options))
        if self.before_accepting:
            await asyncio.to_thread(self.before_accepting)
        return "250 OK"

    def text(self):
        """The plain text of every distinct message."""
        distinct = {message["Message-ID"]: message for message in self.messages}
        return "\n".join(message.get_body(("plain",)).get_content() for message in distinct.values())

    def close(self):
        self._controller.stop()
