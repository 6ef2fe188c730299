"""Why a download did not happen, in plain words."""

from __future__ import annotations

from http import HTTPStatus

from scrapy import exceptions

from wmspider.errors import WmspiderError
from wmspider.items import Fault
from wmspider.job import Job
from wmspider.job.values import format_duration
from wmspider.net.addresses import NO_HTTPS, is_plain_http
from wmspider.run.faults import describe


class Halted(WmspiderError):
    def __init__(self) -> None:
        super().__init__("the run is ending")


class Disallowed(WmspiderError):
    """By robots.txt."""


def status(code: int) -> str:
    return next((f"HTTP {code} {known.phrase}" for known in HTTPStatus if known == code), f"HTTP {code}")


def fault_of(code: int) -> Fault:
    return (
        Fault.GONE if code in (404, 410) else Fault.REFUSED if code in (401, 402, 403, 451) else Fault.ERROR
    )


def is_certificate_fault(error: BaseException) -> bool:
    text = repr(error) + str(error)
    return any(
        sign in text for sign in ("certificate verify failed", "VerificationError", "CertificateError")
    )


def explain(error: BaseException, job: Job) -> str:
    if is_certificate_fault(error):
        return "its certificate could not be verified; `verify_tls = false` accepts any"
    if is_plain_http(error):
        return NO_HTTPS
    too_large = f"it is larger than max_size ({job.max_size:,} bytes)"
    causes: dict[type[BaseException], str] = {
        exceptions.DownloadTimeoutError: f"no whole answer within {format_duration(job.timeout)}",
        exceptions.CannotResolveHostError: "the host's name was not found",
        exceptions.DownloadConnectionRefusedError: "the connection was refused",
        exceptions.ResponseDataLossError: "the connection broke before the page was whole",
        exceptions.DownloadFailedError: "the connection broke before an answer came",
        exceptions.DownloadCancelledError: too_large,
    }
    if isinstance(error, exceptions.IgnoreRequest):
        # Scrapy gives up an oversized body with the same error by which a middleware drops a request.
        return f"{too_large} when unpacked" if error.__cause__ else f"a middleware dropped it ({error!r})"
    return causes.get(type(error)) or describe(error)
